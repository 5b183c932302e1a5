import { card03, serveCard } from './agent.js';
import { json, reply } from './site.js';

export const MANIFEST_PATH = '/.well-known/ard.json';

const CARD_TYPE = 'application/a2a-agent-card+json';

export const text = (body) => reply(200, body, { 'content-type': 'text/plain' });

/** Serves the card of an agent whose endpoint is the site's `/a2a`. */
export const agentCard = (name) => serveCard((site) => card03(site.url('/a2a'), { name }));

/** `entries` may be a function of the site. */
export const manifest = (entries, headers) =>
  json((site) => ({ specVersion: '1.0', entries: typeof entries === 'function' ? entries(site) : entries }), {
    headers,
  });

export const cardEntry = (url, fields = {}) => ({ type: CARD_TYPE, url, ...fields });

export const manifestEntry = (url) => ({ type: 'application/ai-catalog+json', url });

export const inlineEntry = (site, name, fields = {}) => ({
  identifier: `urn:air:acme.example:agent:${name.toLowerCase().replaceAll(' ', '-')}`,
  type: CARD_TYPE,
  data: card03(site.url('/a2a'), { name, ...fields }),
});
