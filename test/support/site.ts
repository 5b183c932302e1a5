import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

export const CARD_PATH = '/.well-known/agent-card.json';
export const LEGACY_CARD_PATH = '/.well-known/agent.json';

const running = new Set();
let hostsUsed = 0;

/** Each site gets a loopback address of its own, so that it has its own budget, robots.txt and identity. */
function nextHost() {
  if (process.platform !== 'linux') return '127.0.0.1';
  hostsUsed += 1;
  return `127.0.${1 + Math.floor(hostsUsed / 250)}.${1 + (hostsUsed % 250)}`;
}

/**
 * Starts a web site on loopback. `routes` maps a path (with or without its query) or `*` to a handler
 * `(request, response, site)`, and may be changed while the site runs. Every request lands in `requests`.
 */
export async function startSite(routes = {}, { host = nextHost() } = {}) {
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const body = await text(incoming).catch(() => '');
    const request = { method, url, path: url.split('?')[0], headers, body, at: Date.now() };
    site.requests.push(request);
    const handler = site.routes[url] ?? site.routes[request.path] ?? site.routes['*'] ?? reply(404);
    await handler(request, response, site);
  });
  await once(server.listen(0, host), 'listening');
  const { port } = server.address();

  const site = {
    host,
    port,
    server,
    routes,
    requests: [],
    origin: `http://${host}:${port}`,
    url: (path) => `${site.origin}${path}`,
    /** Listens again on the same address after `stop`. */
    async resume() {
      running.add(site);
      await once(server.listen(port, host), 'listening');
    },
    async stop() {
      running.delete(site);
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  running.add(site);
  return site;
}

export const stopSites = () => Promise.all([...running].map((site) => site.stop()));

export const reply =
  (status, body = '', headers = {}) =>
  (_request, response) =>
    response.writeHead(status, headers).end(body);

/** `value` may be a function of the site, for documents that name their own origin. */
export const json =
  (value, { status = 200, headers = {} } = {}) =>
  (_request, response, site) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(JSON.stringify(typeof value === 'function' ? value(site) : value));

export const html = (body = '<!doctype html><title>Home</title><h1>Welcome</h1>', status = 200) =>
  reply(status, body, { 'content-type': 'text/html' });

export const redirect = (status, location) => reply(status, '', { location });
