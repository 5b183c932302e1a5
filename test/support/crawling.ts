import { expect } from '@jest/globals';
import { card03, endpoint, serveCard } from './agent.js';
import { ADMIN_TOKEN, eventually } from './registry.js';
import { CARD_PATH, startSite } from './site.js';

export const asAdmin = { token: ADMIN_TOKEN };

/** Waits for an import to end, and gives it. */
export const finished = (registry, id, timeoutMs = 40_000) =>
  eventually(
    async () => {
      const { body } = await registry.get(`/v1/imports/${id}`, asAdmin);
      expect(body.state).toBe('done');
      return body;
    },
    { timeoutMs },
  );

export async function startImport(registry, list, query = '') {
  const { status, body } = await registry.post(`/v1/imports${query}`, list, asAdmin);
  expect({ status, body }).toMatchObject({ status: 202 });
  return body;
}

export const runImport = async (registry, list) => finished(registry, (await startImport(registry, list)).id);

/** One host with an agent under each of `/0`, `/1` and so on. `cardUrls` names them. */
export async function startGateway(count) {
  const site = await startSite();
  const cardUrls = Array.from({ length: count }, (_, n) => {
    site.routes[`/${n}${CARD_PATH}`] = serveCard(card03(site.url(`/${n}/a2a`), { name: `Agent ${n}` }));
    site.routes[`/${n}/a2a`] = endpoint();
    return site.url(`/${n}${CARD_PATH}`);
  });
  return Object.assign(site, { cardUrls });
}

export const agentsOn = (registry, site) => registry.all(`/v1/agents?host=${site.host}`);
