import { createHash } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Moderation } from '@app/registry';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, LEGACY_CARD_PATH, redirect, reply, stopSites } from '../support/site.js';

let registry;

beforeAll(async () => {
  registry = await startRegistry({ ROLLCALL_CHECK_INTERVAL_SECONDS: '1' }, { workers: 2 });
});

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

async function list(site) {
  const [{ id }] = (await registry.submit(site.origin)).agents;
  return id;
}

const becomes = (id, expected) =>
  eventually(async () => expect(await registry.agent(id)).toMatchObject(expected));
const versionsOf = (id) =>
  registry.sql('SELECT revision FROM card_version WHERE agent_id = $1 ORDER BY 1', [id]);

function withdraw(site) {
  site.routes[CARD_PATH] = site.routes[LEGACY_CARD_PATH] = reply(410);
}

describe('revalidation', () => {
  it.concurrent(
    'costs an unchanged agent a conditional read and one probe, and makes no version',
    async () => {
      const site = await startAgent();
      const etag = `"${createHash('md5').update(site.origin).digest('hex')}"`;
      const card = serveCard(card03(site.url('/a2a')), { etag });
      site.routes[CARD_PATH] = (request, response) =>
        (request.headers['if-none-match'] === etag ? reply(304) : card)(request, response);
      const id = await list(site);

      const rechecks = () => {
        const requests = site.requests.filter(({ path }) => path !== '/robots.txt');
        return requests.slice(requests.findIndex(({ headers }) => headers['if-none-match']));
      };
      await eventually(() => expect(rechecks().length).toBeGreaterThanOrEqual(4));
      const round = [{ path: CARD_PATH, headers: { 'if-none-match': etag } }, { path: '/a2a' }];
      expect(rechecks().slice(0, 4)).toMatchObject([...round, ...round]);
      expect(await versionsOf(id)).toHaveLength(1);
      expect(await registry.eventsOf(id)).toEqual(['agent.listed']);
    },
  );

  it.concurrent('takes an agent out after three failures, and back in when it answers', async () => {
    const site = await startAgent();
    const id = await list(site);
    site.routes['/a2a'] = reply(500);
    await becomes(id, { health: { status: 'down' }, interfaces: [{ status: 'down' }] });
    expect((await registry.agent(id)).health.failedChecks).toBeGreaterThanOrEqual(3);
    site.routes['/a2a'] = endpoint();
    await becomes(id, { health: { status: 'live', failedChecks: 0 }, findings: [] });
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.status', 'agent.status']);
  });

  it.concurrent('makes one version and one event when the card changes', async () => {
    const site = await startAgent();
    const id = await list(site);
    site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), { name: 'Freight Tracker' }));
    await becomes(id, { name: 'Freight Tracker' });
    await registry.recheck(id);
    expect(await versionsOf(id)).toHaveLength(2);
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.changed']);
  });

  it.concurrent('keeps the last twenty versions', async () => {
    const site = await startAgent();
    const id = await list(site);
    await registry.sql('UPDATE agent SET revision = 20 WHERE id = $1', [id]);
    site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), { version: '2' }));
    await becomes(id, { version: '2' });
    expect(await versionsOf(id)).toEqual([{ revision: 21 }]);
  });

  it.concurrent('follows a permanent redirect, keeping the id', async () => {
    const [old, next] = await Promise.all([startAgent(), startAgent()]);
    const id = await list(old);
    old.routes[CARD_PATH] = redirect(301, next.url(CARD_PATH));
    await becomes(id, { id, host: next.host, cardUrl: next.url(CARD_PATH) });
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.moved', 'agent.changed']);
  });

  it.concurrent('makes an id an alias when its card moves onto a listed agent', async () => {
    const [old, next] = await Promise.all([startAgent(), startAgent()]);
    const [oldId, nextId] = await Promise.all([list(old), list(next)]);
    old.routes[CARD_PATH] = redirect(308, next.url(CARD_PATH));
    await becomes(oldId, { id: nextId });
    expect(await registry.eventsOf(oldId)).toEqual(['agent.listed', 'agent.removed']);
    expect(await registry.eventsOf(nextId)).toEqual(['agent.listed']);
  });

  it.concurrent('removes a withdrawn card, and lists it under the same id when it returns', async () => {
    const site = await startAgent();
    const id = await list(site);
    const card = site.routes[CARD_PATH];
    withdraw(site);
    await becomes(id, { code: 'agent-removed' });
    expect(await registry.all(`/v1/agents?host=${site.host}`)).toEqual([]);

    site.routes[CARD_PATH] = card;
    await becomes(id, { id, health: { status: 'live' } });
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.removed', 'agent.listed']);
  });

  it.concurrent('forgets a removed agent after thirty days, and not before', async () => {
    const sites = await Promise.all([startAgent(), startAgent()]);
    const ids = await Promise.all(sites.map(list));
    for (const [index, days] of [29, 31].entries()) {
      withdraw(sites[index]);
      await becomes(ids[index], { code: 'agent-removed' });
      await registry.sql('UPDATE agent SET removed_at = now() - make_interval(days => $2) WHERE id = $1', [
        ids[index],
        days,
      ]);
    }
    await registry.workers[0].app.get(Moderation).forgetRemoved();
    expect(await Promise.all(ids.map(registry.agent))).toMatchObject([
      { code: 'agent-removed' },
      { code: 'agent-not-found' },
    ]);
  });

  it.concurrent('draws no verdict from a 429, and stays away for as long as asked', async () => {
    const site = await startAgent();
    const id = await list(site);
    site.routes['/a2a'] = reply(429, '', { 'retry-after': '600' });
    const postponed = "SELECT FROM check_state WHERE id = $1 AND due_at > now() + interval '9 minutes'";
    await eventually(async () => expect(await registry.sql(postponed, [id])).toHaveLength(1));
    expect((await registry.agent(id)).health).toMatchObject({ status: 'live', failedChecks: 0 });
  });
});

describe('stats', () => {
  it('count agents and checks, and show how overdue the oldest check is', async () => {
    const own = await startRegistry();
    const [working, broken] = await Promise.all([startAgent(), startAgent()]);
    broken.routes['/a2a'] = reply(404);
    const [[{ id }]] = await Promise.all(
      [working, broken].map(async ({ origin }) => (await own.submit(origin)).agents),
    );
    await own.recheck(id);
    expect((await own.get('/v1/stats')).body).toMatchObject({
      agents: { total: 2, live: 1, broken: 1, down: 0 },
      checks: { total: 3, overdueSeconds: 0 },
    });

    await own.stopWorkers();
    await own.sql("UPDATE check_state SET due_at = now() - interval '1 hour'");
    expect((await own.get('/v1/stats')).body.checks.overdueSeconds).toBeGreaterThanOrEqual(3600);
  });
});
