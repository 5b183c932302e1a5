import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between a client and the test's own server at `url`, so that the server can seem to be away. */
export async function startRelay(url) {
  const { hostname, port } = new URL(url);
  const sockets = new Set();
  const server = createServer((client) => {
    const upstream = connect(Number(port), hostname);
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => undefined).on('close', () => sockets.delete(from) && to.destroy());
      from.pipe(to);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const ownPort = server.address().port;
  return {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${ownPort}` }).href,
    cut() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
    restore: () => once(server.listen(ownPort, '127.0.0.1'), 'listening'),
  };
}
