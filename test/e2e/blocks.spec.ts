import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Egress } from '@app/egress';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { startDns } from '../support/dns.js';
import { claimHost } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, redirect, stopSites } from '../support/site.js';

const asAdmin = { token: ADMIN_TOKEN };
let registry;
let dns;

beforeAll(async () => {
  dns = await startDns();
  registry = await startRegistry({ ROLLCALL_DNS_SERVERS: dns.server });
});

afterAll(async () => {
  await Promise.all([stopRegistries(), stopSites()]);
  dns.stop();
});

const block = async (subject) => (await registry.post('/v1/blocks', subject, asAdmin)).body;
const lift = ({ id }) => registry.request('DELETE', `/v1/blocks/${id}`, asAdmin);
const list = async (target) => (await registry.submit(target)).agents[0].id;
const isListed = async (id) => (await registry.get(`/v1/agents/${id}`)).status === 200;

async function resubmit(target) {
  await registry.sql('DELETE FROM submission');
  return registry.submit(target);
}

/** Waits until the worker has heard of the block on one of the test's own sites. */
async function enforcedOn(site, path = '/') {
  await eventually(async () => {
    const visit = registry.workers[0].app.get(Egress).visit({ lane: 'submission', patienceMs: 0 });
    const request = {
      url: site.url(path),
      purpose: 'proof',
      reach: 'loopback',
      redirects: 'none',
      maxBytes: 0,
    };
    expect((await visit.fetch(request).finally(() => visit.close())).reason).toBe('operator-blocked');
  });
  site.requests.length = 0;
}

async function listedAs(name) {
  const site = await startAgent();
  dns.addresses[name] = site.host;
  return list(`http://${name}:${site.port}`);
}

it('removes a host at once, sends it nothing more, and lists it again when lifted', async () => {
  const site = await startAgent();
  const id = await list(site.origin);
  const standing = await block({ host: site.host, reason: 'spam' });
  expect((await registry.search({ host: site.host, status: 'all' })).total).toBe(0);
  expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.removed']);

  await enforcedOn(site);
  const again = await resubmit(site.origin);
  expect(again.agents).toEqual([]);
  expect(again.findings.map(({ rule }) => rule)).toContain('card-blocked-by-operator');
  expect(site.requests).toEqual([]);

  expect((await block({ host: site.host })).id).toBe(standing.id);
  expect((await lift(standing)).status).toBe(204);
  await eventually(async () => expect((await registry.agent(id)).health.status).toBe('live'));
});

it("reaches a blocked host neither by a redirect nor as another card's endpoint", async () => {
  const [blocked, redirecting, naming] = [await startAgent(), await startAgent(), await startAgent()];
  redirecting.routes[CARD_PATH] = redirect(302, blocked.url(CARD_PATH));
  naming.routes[CARD_PATH] = serveCard(card03(blocked.url('/a2a')));
  await block({ host: blocked.host });
  await enforcedOn(blocked);
  expect((await registry.submit(redirecting.origin)).agents).toEqual([]);
  expect((await registry.submit(naming.origin)).agents[0].health.reason).toBe('endpoint-blocked');
  expect(blocked.requests).toEqual([]);
});

it('covers a domain and the names under it, until the last block on each is lifted', async () => {
  const ids = await Promise.all(['spam.example', 'a.b.spam.example', 'notspam.example'].map(listedAs));
  const ofDomain = await block({ domain: 'SPAM.example.' });
  await block({ host: 'spam.example' });
  expect(await Promise.all(ids.map(isListed))).toEqual([false, false, true]);
  await lift(ofDomain);
  expect(await Promise.all(ids.map(isListed))).toEqual([false, true, true]);
});

it('keeps one agent out whatever its owner does, and leaves its neighbours', async () => {
  const site = await startAgent();
  site.routes['/other.json'] = serveCard(card03(site.url('/a2a'), { name: 'Other' }));
  const [id, neighbour] = [await list(site.origin), await list(site.url('/other.json'))];
  const { key } = await claimHost(registry, site);
  await registry.request('DELETE', `/v1/agents/${id}`, { token: key });
  const standing = await block({ agentId: id });

  expect((await registry.post(`/v1/agents/${id}/restore`, {}, { token: key })).status).toBe(409);
  expect((await resubmit(site.url(CARD_PATH))).agents).toEqual([]);
  await registry.recheck(neighbour);
  expect((await registry.agent(neighbour)).health).toMatchObject({ status: 'live', failedChecks: 0 });

  await lift(standing);
  expect(await isListed(id)).toBe(false);
});

it.each([
  ['block', (id) => block({ agentId: id })],
  ['removal', (id) => registry.request('DELETE', `/v1/agents/${id}`, asAdmin)],
])('lets nobody undo a %s by respelling the URL of the card', async (_name, takeDown) => {
  const site = await startAgent();
  site.routes['/.well-known/Agent-Card.json'] = site.routes[CARD_PATH];
  await takeDown(await list(site.origin));
  for (const path of [`${CARD_PATH}?again`, '/.well-known/Agent-Card.json']) {
    const { agents, findings } = await registry.submit(site.url(path));
    expect(agents).toEqual([]);
    expect(findings.map(({ rule }) => rule)).toContainEqual(expect.stringMatching(/stays-removed|blocked/));
  }

  const stranger = await startAgent();
  const id = await list(stranger.origin);
  stranger.routes[CARD_PATH] = redirect(301, site.url('/.well-known/Agent-Card.json'));
  await registry.recheck(id);
  expect(await registry.agent(id)).toMatchObject({ host: stranger.host, health: { reason: 'card-refused' } });
});

it('does nothing through an alias to the agent that it points to', async () => {
  const [spammer, victim] = [await startAgent(), await startAgent()];
  const [alias, id] = [await list(spammer.origin), await list(victim.origin)];
  victim.routes[CARD_PATH] = serveCard(card03(victim.url('/a2a'), { version: '2' }));
  spammer.routes[CARD_PATH] = redirect(301, victim.url(CARD_PATH));
  await Promise.all([alias, id].map(registry.recheck));
  expect((await registry.agent(alias)).id).toBe(id);

  const act = async (method, path) =>
    (await registry.request(method, `/v1/agents/${alias}${path}`, asAdmin)).body;
  expect(await act('DELETE', '')).toMatchObject({ status: 409, code: 'agent-is-alias' });
  expect(await act('DELETE', '/versions')).toEqual({ purged: 0 });
  expect((await block({ agentId: alias })).value).toBe(spammer.url(CARD_PATH));
  expect(await registry.all(`/v1/agents/${id}/versions`)).toHaveLength(2);

  await registry.request('DELETE', `/v1/agents/${id}`, asAdmin);
  expect((await act('POST', '/restore')).code).toBe('agent-is-alias');
  expect(await isListed(id)).toBe(false);
});

it.each([
  {},
  { host: 'a.example', domain: 'b.example' },
  { host: 'https://a.example/' },
  { host: 'a.example/path' },
  { host: 'a.example:8080' },
  { domain: '*.a.example' },
  { domain: '.a.example' },
  { host: 'a.example', reason: 'a\0b' },
])('refuses the block %j', async (subject) => {
  expect((await block(subject)).code).toBe('input-invalid');
});
