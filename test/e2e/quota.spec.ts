import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { claimHost } from '../support/owner.js';
import { ADMIN_TOKEN, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, redirect, reply, stopSites } from '../support/site.js';

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

describe('the quota', () => {
  let registry;

  beforeAll(async () => {
    registry = await startRegistry({
      ROLLCALL_UNKEYED_SITE_AGENTS: '2',
      ROLLCALL_UNKEYED_SITE_MIB: '1',
      ROLLCALL_UNKEYED_TOTAL_AGENTS: '3',
      ROLLCALL_UNKEYED_REPORTS_MIB: '1',
    });
  });
  afterEach(() => registry.sql('DELETE FROM quota_charge'));

  function publish(site, name, { kilobytes = 0, version = '1' } = {}) {
    const card = card03(site.url('/a2a'), { name, version, padding: 'x'.repeat(kilobytes * 1000) });
    site.routes[`/${name}.json`] = serveCard(card);
    return site.url(`/${name}.json`);
  }
  const submit = async (target, token) =>
    (await registry.post('/v1/submissions?wait=25', { target }, { token })).body;
  const refusals = (reports) =>
    reports.flatMap(({ findings }) => findings.filter(({ rule }) => rule === 'quota-exceeded'));

  it("lists a site's share and no more, also for its owner, and says why", async () => {
    const site = await startAgent();
    const { key } = await claimHost(registry, site);
    const reports = await Promise.all(['a', 'b', 'c', 'd'].map((name) => submit(publish(site, name), key)));
    expect(reports.flatMap(({ agents }) => agents)).toHaveLength(2);
    expect(refusals(reports)).toHaveLength(2);
    expect(refusals(reports)[0].message).toContain(`2 agents for ${site.host}`);
  });

  it("keeps one validation's report from taking the room of all others", async () => {
    const skills = Array.from({ length: 200 }, (_, id) => ({
      id: `${id}`,
      name: 'Skill',
      description: 'x'.repeat(500),
      tags: ['a'],
    }));
    const { origin: target } = await startAgent({ skills });
    const validate = async (token) =>
      (await registry.post('/v1/validations?wait=25', { target }, { token })).body;
    const { agents, findings } = await validate();
    expect([agents, findings.map(({ rule }) => rule)]).toEqual([
      [],
      expect.arrayContaining(['report-shortened']),
    ]);
    expect((await validate(ADMIN_TOKEN)).agents).toHaveLength(1);
  });

  it('caps all sites together', async () => {
    const sites = await Promise.all([1, 2, 3, 4].map(() => startAgent()));
    const reports = await Promise.all(sites.map((site) => submit(site.origin)));
    expect(refusals(reports)).toMatchObject([{ message: expect.stringContaining('3 agents in all') }]);
  });

  it('does not hold a caller with a key, whose submission also frees a place', async () => {
    const site = await startAgent();
    const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => publish(site, name));
    await Promise.all([submit(a), submit(b)]);
    expect((await submit(c)).agents).toEqual([]);
    expect((await submit(c, ADMIN_TOKEN)).agents).toHaveLength(1);
    await submit(a, ADMIN_TOKEN);
    expect((await submit(d)).agents).toHaveLength(1);
  });

  it("drops an agent's history to make room for its current card", async () => {
    const site = await startAgent();
    const [{ id }] = (await submit(publish(site, 'a', { kilobytes: 600 }))).agents;
    publish(site, 'a', { kilobytes: 600, version: '2' });
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({ version: '2', health: { status: 'live' } });
    expect(await registry.sql('SELECT revision FROM card_version WHERE agent_id = $1', [id])).toEqual([
      { revision: 2 },
    ]);
  });

  it('stops showing an agent as working while its new card has no room', async () => {
    const site = await startAgent();
    await submit(publish(site, 'a', { kilobytes: 600 }));
    const [{ id }] = (await submit(publish(site, 'b'))).agents;
    publish(site, 'b', { kilobytes: 600, version: '2' });
    await registry.recheck(id);
    await registry.recheck(id);
    const stale = await registry.agent(id);
    expect(stale).toMatchObject({ version: '1', health: { status: 'unconfirmed', reason: 'card-refused' } });
    expect(refusals([stale])).toHaveLength(1);
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.status']);

    publish(site, 'b', { version: '3' });
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({ version: '3', health: { status: 'live' } });
  });
});

describe('a site that serves its card at any path', () => {
  let registry;

  beforeAll(async () => {
    registry = await startRegistry({ ROLLCALL_UNKEYED_SITE_AGENTS: '10' });
  });

  const submit = async (target) => (await registry.post('/v1/submissions?wait=25', { target })).body;
  const listedAt = async (site, paths) =>
    (await Promise.all(paths.map((path) => submit(site.url(path))))).flatMap(({ agents }) => agents);
  const madeUp = Array.from({ length: 12 }, (_, at) => `/${at}/card.json`);

  async function startCatchAll() {
    const site = await startAgent();
    Object.assign(site.routes, { '*': site.routes[CARD_PATH], '/robots.txt': reply(404) });
    return site;
  }

  it('keeps room for its own agents, whatever strangers submit first', async () => {
    const site = await startCatchAll();
    site.routes['/billing.json'] = serveCard(card03(site.url('/a2a'), { name: 'Billing' }));
    expect(await listedAt(site, madeUp)).toHaveLength(2);
    expect((await submit(site.url('/more.json'))).findings).toContainEqual(
      expect.objectContaining({ rule: 'quota-exceeded', message: expect.stringContaining('copy one of') }),
    );
    expect(await listedAt(site, [CARD_PATH, '/billing.json'])).toHaveLength(2);
  });

  it('is not filled with copies of an agent that was listed with a key, nor by agents that move there', async () => {
    const [site, stranger] = [await startCatchAll(), await startAgent()];
    await registry.submit(site.url(CARD_PATH));
    expect(await listedAt(site, madeUp)).toHaveLength(1);

    const [{ id }] = await listedAt(stranger, [CARD_PATH]);
    stranger.routes[CARD_PATH] = redirect(301, site.url('/moved.json'));
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({
      host: stranger.host,
      health: { reason: 'card-refused' },
    });
  });

  it('can fill its quota with distinct agents whose cards are stored on another site', async () => {
    const [gateway, storage] = [await startCatchAll(), await startCatchAll()];
    const paths = madeUp.slice(0, 10);
    for (const path of paths) {
      storage.routes[path] = serveCard(card03(gateway.url('/a2a'), { name: path }));
      gateway.routes[path] = redirect(302, storage.url(path));
    }
    const servedFrom = (await listedAt(gateway, paths)).map((agent) => agent.servedFrom);
    expect(servedFrom).toEqual(paths.map((path) => storage.url(path)));
    expect(storage.host).not.toBe(gateway.host);
  });

  it('can list its card at a new path once the old ones are missing', async () => {
    const site = await startCatchAll();
    const old = await listedAt(site, madeUp);
    Object.assign(site.routes, { '*': reply(404), '/new.json': site.routes[CARD_PATH] });
    for (const { id } of old) await registry.recheck(id);
    expect(await listedAt(site, ['/new.json'])).toHaveLength(1);
  });
});

describe('callers without a key', () => {
  let registry;

  beforeAll(async () => {
    const env = {
      ROLLCALL_UNKEYED_CLIENT_QUEUE: '2',
      ROLLCALL_UNKEYED_TOTAL_QUEUE: '3',
      ROLLCALL_UNKEYED_REPORTS_MIB: '1',
      ROLLCALL_TRUSTED_PROXIES: '127.0.0.1',
    };
    registry = await startRegistry(env, { workers: 0 });
  });

  it('cannot fill the queue, and wait behind a caller with a key', async () => {
    const site = await startAgent();
    const send = async (path, client, token) => {
      const options = { token, headers: { 'x-forwarded-for': client } };
      return (await registry.post('/v1/submissions', { target: site.url(path) }, options)).status;
    };
    const burst = await Promise.all(['/a', '/b', '/c', '/d'].map((path) => send(path, '127.1.0.1')));
    expect(burst.toSorted()).toEqual([202, 202, 429, 429]);
    expect([await send('/e', '127.1.0.2'), await send('/f', '127.1.0.3')]).toEqual([202, 429]);
    expect(await send('/keyed', '127.1.0.1', ADMIN_TOKEN)).toBe(202);
    expect(await registry.sql('SELECT target FROM submission ORDER BY due_at LIMIT 1')).toEqual([
      { target: site.url('/keyed') },
    ]);
  });

  it('cannot fill the disk with reports: their oldest give way', async () => {
    const paste = async (token) => (await registry.post('/v1/validations', { card: {} }, { token })).body.id;
    const [keyed, oldest] = [await paste(ADMIN_TOKEN), await paste()];
    const bulky = JSON.stringify(randomBytes(1024 * 1024).toString('hex'));
    await registry.sql('UPDATE submission SET report = $1 WHERE id = $2', [bulky, oldest]);
    const newer = await Promise.all(Array.from({ length: 130 }, () => paste()));
    const statusOf = async (id) => (await registry.get(`/v1/submissions/${id}`)).status;
    expect(await Promise.all([keyed, oldest, newer[0]].map(statusOf))).toEqual([200, 404, 200]);
  });
});
