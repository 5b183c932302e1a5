import { once } from 'node:events';
import { createSecureServer, createServer } from 'node:http2';
import { connect, createServer as createTcpServer } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { Code, ConnectError } from '@connectrpc/connect';
import { setTrailerStatus } from '@connectrpc/connect/protocol-grpc';
import { afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import {
  countConnections,
  documentAt,
  fetchOnce,
  loopbackEgress,
} from '../../../../test/support/outbound.js';
import { policyWith } from '../../../../test/support/policy.js';
import { reply, startSite, stopSites } from '../../../../test/support/site.js';
import { certificateFor } from '../../../../test/support/tls.js';
import { callGrpc } from './grpc.js';

const servers = [];
let certificate;

beforeAll(async () => (certificate = await certificateFor(['127.0.0.1'])));
afterEach(() => Promise.all([stopSites(), ...servers.splice(0).map((server) => server.close())]));

const egressWith = (options) => loopbackEgress({ ca: certificate.cert, ...options });

async function listen(server, scheme, port = 0) {
  servers.push(server);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { server, port: server.address().port, origin: `${scheme}://127.0.0.1:${server.address().port}` };
}

const startHttp2 = (scheme, handler, options) =>
  listen(
    scheme === 'https' ? createSecureServer({ ...certificate, ...options }, handler) : createServer(handler),
    scheme,
  );

async function during(egress, work) {
  const visit = egress.visit({ lane: 'routine', patienceMs: 0 });
  return work(visit).finally(() => visit.close());
}

const echo = async (request, response) => response.end(`${request.httpVersion} ${await text(request)}`);

describe.each(['http', 'https'])('a server that takes only HTTP/2, at %s', (scheme) => {
  it('is read, and is not tried with HTTP/1.1 again', async () => {
    const site = await startHttp2(scheme, echo);
    const egress = egressWith();
    expect(await fetchOnce(egress, site.origin)).toMatchObject({ status: 200, body: Buffer.from('2.0 ') });
    const connections = countConnections(site);
    const probed = await fetchOnce(egress, site.origin, { purpose: 'probe', method: 'POST', body: 'é' });
    expect([probed.body.toString(), connections.count]).toEqual(['2.0 é', 1]);
  });

  it('is downloaded from', async () => {
    const { origin } = await startHttp2(scheme, echo);
    const request = documentAt(origin, { purpose: 'proof', bodyTimeoutMs: 5000 });
    expect(await during(egressWith(), async (visit) => text((await visit.download(request)).body))).toBe(
      '2.0 ',
    );
  });

  it('is not believed when it resets the stream halfway', async () => {
    const { origin } = await startHttp2(scheme, ({ stream }, response) =>
      response.write('half', () => stream.destroy(new Error('Gone.'))),
    );
    expect(await fetchOnce(egressWith(), origin, { purpose: 'proof', http2: true })).toMatchObject({
      reason: 'connection-broken',
    });
  });
});

it('keeps to HTTP/1.1 where both versions are offered', async () => {
  const { origin } = await startHttp2('https', echo, { allowHTTP1: true });
  expect((await fetchOnce(egressWith(), origin)).body.toString()).toBe('1.1 ');
});

it('goes back to HTTP/1.1 when the server does', async () => {
  const site = await startSite({ '/': reply(200, 'old') }, { host: '127.0.0.1' });
  await site.stop();
  const { server } = await listen(createServer(echo), 'http', site.port);
  const egress = egressWith();
  expect((await fetchOnce(egress, site.origin)).body.toString()).toBe('2.0 ');
  await new Promise((resolve) => server.close(resolve));
  await site.resume();
  expect((await fetchOnce(egress, site.origin)).body.toString()).toBe('old');
});

it.each([
  '505 No\r\ncontent-length: 0\r\n\r\n',
  '400 No\r\n\r\nAn HTTP/1.x request was sent to an HTTP/2 only endpoint.',
])('tries HTTP/2 after the answer %j', async (refusal) => {
  const { port } = await startHttp2('http', echo);
  const front = createTcpServer((socket) =>
    socket
      .on('error', () => {})
      .once('data', (first) => {
        if (!first.includes('PRI * HTTP/2.0')) return socket.end(`HTTP/1.1 ${refusal}`);
        socket.unshift(first);
        socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
      }),
  );
  const { origin } = await listen(front, 'http');
  expect((await fetchOnce(egressWith(), origin)).body.toString()).toBe('2.0 ');
});

describe.each(['http', 'https'])('a gRPC call to %s', (scheme) => {
  const call = (origin, options, request) =>
    during(egressWith(options), (visit) =>
      callGrpc(visit, {
        ...documentAt(`${origin}/test.Service/Get`, { purpose: 'message' }),
        message: Uint8Array.of(8, 1),
        ...request,
      }),
    );

  async function mirror(request, response) {
    response.writeHead(200, { 'content-type': 'application/grpc', seen: request.headers['x-key'] ?? '' });
    response.addTrailers({ 'grpc-status': '0' });
    response.end(await buffer(request));
  }

  it('gets the message and the status in the trailers, with the credentials of the policy', async () => {
    const { origin } = await startHttp2(scheme, mirror);
    const rule = { prefix: origin, credentials: { headers: { 'x-key': '${KEY}' } } };
    const { policy } = readSettings({
      KEY: 'k',
      ROLLCALL_ACCESS: 'private',
      ROLLCALL_ALLOW_NETWORKS: '127.0.0.0/8',
      ...policyWith(rule),
    });
    const { grpc, headers } = await call(origin, { policy }, { authenticate: true });
    expect([grpc.code, [...grpc.response], headers.seen]).toEqual([0, [8, 1], 'k']);
  });

  it('gets an error and its details from the headers alone', async () => {
    const error = new ConnectError('No tâsk', Code.NotFound);
    error.details = [{ type: 'google.rpc.ErrorInfo', value: Uint8Array.of(1) }];
    const headers = Object.fromEntries(setTrailerStatus(new Headers(), error));
    const { origin } = await startHttp2(scheme, ({ stream }) => stream.respond(headers, { endStream: true }));
    const { grpc } = await call(origin);
    expect(grpc).toMatchObject({ code: 5, message: 'No tâsk', details: [{ type: 'google.rpc.ErrorInfo' }] });
  });

  it.each([
    ['gives no status for a web page', reply(401), { ok: true, status: 401 }],
    ['keeps to the size limit', reply(200, 'x'.repeat(2000)), { reason: 'too-large' }],
    [
      'fails on a status that cannot be read',
      reply(200, '', { 'grpc-status': '5', 'grpc-message': '%' }),
      { reason: 'connection-broken' },
    ],
  ])('%s', async (_behaviour, handler, expected) => {
    const outcome = await call((await startHttp2(scheme, handler)).origin);
    expect(outcome).toMatchObject(expected);
    expect(outcome.grpc).toBeUndefined();
  });

  it('keeps to the deadline and the address guard', async () => {
    const { origin } = await startHttp2(scheme, () => {});
    expect(await call(origin, { timeoutMs: 2000 }, { purpose: 'proof' })).toMatchObject({
      reason: 'timeout',
    });
    expect(await call(origin, { allowNetworks: [] })).toMatchObject({ reason: 'address-refused' });
  });

  it('fails on a server without HTTP/2', async () => {
    const site = await startSite();
    expect(await call(`${scheme}://${site.host}:${site.port}`)).toMatchObject({
      reason: scheme === 'http' ? 'connection-broken' : 'tls-failed',
    });
  });

  it('goes through a tunnel of the proxy', async () => {
    const { origin, port } = await startHttp2(scheme, mirror);
    const proxy = await startSite();
    const tunnels = [];
    proxy.server.on('connect', ({ url }, socket) => {
      tunnels.push(url);
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
    });
    const { grpc } = await call(origin, { proxy: { url: proxy.origin } });
    expect([grpc.code, tunnels]).toEqual([0, [`127.0.0.1:${port}`]]);
  });
});
