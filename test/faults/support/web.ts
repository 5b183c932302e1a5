import { setTimeout as sleep } from 'node:timers/promises';
import { card03, endpoint, serveCard } from '../../support/agent.js';
import { CARD_PATH, reply, startSite } from '../../support/site.js';
import { chanceFor } from './chance.js';

export const TOPICS = ['parcels', 'invoices', 'weather', 'flights', 'recipes', 'contracts', 'music'];

/** Enough for the registry to tell an outage of its own from one host's. */
const HOSTS = 8;
/** Slow answers keep work under way, for a fault to strike. */
const MAX_DELAY_MS = 200;

/** A web of healthy agents. Each is `{ cardUrl, name, version, withdrawn }`, and is served as it then stands. */
export async function startWeb() {
  const chance = chanceFor('web');
  const agents = [];

  async function answer(request, response, site) {
    site.requests.length = 0;
    await sleep(chance.fraction() * MAX_DELAY_MS);
    const [, number, path] = /^\/agents\/(\d+)(.*)/.exec(request.path) ?? [];
    const agent = agents[number];
    if (agent?.withdrawn) return reply(410)(request, response);
    if (path === '/a2a') return endpoint()(request, response);
    if (path !== CARD_PATH) return reply(404)(request, response);
    const { name, description, version } = agent;
    return serveCard(card03(site.url(`/agents/${number}/a2a`), { name, description, version }))(
      request,
      response,
    );
  }
  const sites = await Promise.all(Array.from({ length: HOSTS }, () => startSite({ '*': answer })));

  function publishOne() {
    const number = agents.length;
    const topic = TOPICS[number % TOPICS.length];
    const cardUrl = sites[number % HOSTS].url(`/agents/${number}${CARD_PATH}`);
    agents.push({
      cardUrl,
      name: `Desk ${number}`,
      description: `Answers questions about ${topic}.`,
      version: '1',
    });
    return agents[number];
  }

  return {
    agents,
    publish: (count) => Array.from({ length: count }, publishOne),
    /** Breaks every connection and accepts none, which is how a crawler's own outage looks to it. */
    cut: () => Promise.all(sites.map((site) => site.stop())),
    restore: () => Promise.all(sites.map((site) => site.resume())),
  };
}
