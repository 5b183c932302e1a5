import { Egress } from '@app/egress';

export const loopbackEgress = (options = {}) => new Egress({ allowNetworks: ['127.0.0.0/8'], ...options });

export const documentAt = (url, overrides = {}) => ({
  url,
  purpose: 'document',
  reach: 'loopback',
  maxBytes: 1024,
  redirects: 'all',
  ...overrides,
});

/** One request in a visit of its own. `lane` and `patienceMs` go to the visit, the rest to the request. */
export async function fetchOnce(egress, url, { lane = 'routine', patienceMs = 0, ...overrides } = {}) {
  const visit = egress.visit({ lane, patienceMs });
  try {
    return await visit.fetch(documentAt(url, overrides));
  } finally {
    visit.close();
  }
}

export const pathsAsked = (site) => site.requests.map(({ path }) => path);

export function countConnections(site) {
  const seen = { count: 0 };
  site.server.on('connection', () => (seen.count += 1));
  return seen;
}
