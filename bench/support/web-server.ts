import { constants, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createHttp2Server } from 'node:http2';
import { createServer as createTcpServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { generate } from 'selfsigned';
import { certificateFor } from '../../test/support/tls.js';

const ADDRESSES_PER_BLOCK = 250;

let counts = { connections: 0, requests: 0 };
let behaviour = { delayMs: 0, hanging: new Set() };

export function behave({ delayMs, hanging }) {
  behaviour = { delayMs, hanging: new Set(hanging) };
}

export function takeCounts() {
  const taken = counts;
  counts = { connections: 0, requests: 0 };
  return taken;
}

function serve(answer, hostOf) {
  return createHttpServer((request, response) => {
    counts.requests += 1;
    const host = hostOf.get(request.socket);
    if (behaviour.hanging.has(host.index)) return;
    let body = '';
    const send = () => {
      const { method, url, headers } = request;
      const reply = answer({ method, url, headers, body, host }) ?? { status: 404 };
      if (reply.hangs) return;
      response.statusCode = reply.status ?? 200;
      response.setHeaders(new Map(Object.entries(reply.headers ?? {}))).end(reply.body);
    };
    request.on('data', (chunk) => (body += chunk));
    request.on('end', () => (behaviour.delayMs > 0 ? setTimeout(send, behaviour.delayMs) : send()));
  });
}

/** Answers as an agent's gRPC service does when it is asked for a task that it lacks, or for another method. */
function serveGrpc() {
  return createHttp2Server().on('stream', (stream, headers) => {
    counts.requests += 1;
    const status = headers[':path'].endsWith('/GetTask')
      ? { 'grpc-status': 5, 'grpc-message': 'Task not found' }
      : { 'grpc-status': 12 };
    stream
      .resume()
      .on('end', () =>
        stream.respond({ 'content-type': 'application/grpc', ...status }, { endStream: true }),
      );
  });
}

/** Each host has a certificate of its own and resumes no session, so every connection costs a full handshake. */
async function tlsOptions(address, ca) {
  const { key, cert } = await certificateFor([address], { ca });
  return { key, cert, noDelay: true, secureOptions: constants.SSL_OP_NO_TICKET };
}

async function createAuthority() {
  const pems = await generate([{ name: 'commonName', value: 'Rollcall benchmark' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  return { key: pems.private, cert: pems.cert };
}

export async function listen({ hosts, tls, grpc, site, siteOptions }) {
  const hostOf = new WeakMap();
  const http = serve(await (await import(site)).default(siteOptions), hostOf);
  const authority = tls ? await createAuthority() : undefined;
  const network = `127.${randomInt(16, 255)}`;
  const origins = [];
  let grpcPort = 0;

  for (let index = 0; index < hosts; index += 1) {
    const address = `${network}.${Math.floor(index / ADDRESSES_PER_BLOCK)}.${1 + (index % ADDRESSES_PER_BLOCK)}`;
    const accept = (socket) => {
      counts.connections += 1;
      hostOf.set(socket, {
        index,
        origin: origins[index],
        grpcOrigin: grpc && `http://${address}:${grpcPort}`,
      });
      http.emit('connection', socket);
    };
    // First, or the other listener might be given the port that all hosts use for gRPC.
    if (grpc) {
      const service = serveGrpc().listen(grpcPort, address);
      await once(service, 'listening');
      grpcPort = service.address().port;
    }
    const listener = tls
      ? createTlsServer(await tlsOptions(address, authority), accept)
      : createTcpServer({ noDelay: true }, accept);
    await once(listener.listen(0, address), 'listening');
    origins.push(`${tls ? 'https' : 'http'}://${address}:${listener.address().port}`);
  }
  return { origins, authority: authority?.cert };
}
