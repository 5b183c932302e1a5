import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, html, json, reply, startSite, stopSites } from '../support/site.js';

let registry;
beforeAll(async () => void (registry = await startRegistry()));
afterEach(stopSites);
afterAll(stopRegistries);

const list = async (site) => (await registry.submit(site.origin)).agents[0];
const idsFound = async (parameters) => (await registry.search(parameters)).items.map(({ id }) => id);
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const skill = (id, name, description, tags) => ({ id, name, description, tags });
const publish = (site, fields) => (site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), fields)));

describe('a listed card', () => {
  it('is updated in place when it changes, and anyone may submit it again', async () => {
    const site = await startAgent({ name: 'Quokka Courier' });
    const { id } = await list(site);
    const customs = skill('clear-customs', 'Clear customs', 'Files a customs declaration.', ['customs']);
    publish(site, { name: 'Wombat Freight', version: '2.0.0', skills: [...card03().skills, customs] });
    await registry.recheck(id);

    await eventually(async () => expect(await idsFound({ skill: 'clear-customs' })).toEqual([id]));
    expect(await idsFound({ q: 'Quokka' })).toEqual([]);
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.changed']);

    const again = await registry.post('/v1/submissions?wait=20', { target: site.origin });
    expect(again).toMatchObject({
      status: 200,
      body: { agents: [{ id, name: 'Wombat Freight', version: '2.0.0' }] },
    });
  });

  it.each([
    ['an empty object', json({})],
    ['a challenge page', html('<!doctype html><title>Just a moment</title>', 403)],
  ])('is kept, and marked as such, while %s stands in its place', async (_what, handler) => {
    const site = await startAgent();
    const { id, name } = await list(site);
    site.routes[CARD_PATH] = handler;
    for (let check = 0; check < 3; check += 1) await registry.recheck(id);

    const failing = await registry.agent(id);
    expect(failing).toMatchObject({ name, health: { status: 'broken' } });
    expect(rulesOf(failing)).toContain('last-good-card-kept');

    publish(site);
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({ health: { status: 'live' }, findings: [] });
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.status', 'agent.status']);
  });

  it('is served byte for byte, and is not called verified for having a signature', async () => {
    const site = await startAgent();
    const signed = card03(site.url('/a2a'), {
      description: '荷物を追跡します。',
      signatures: [{ protected: 'e30', signature: 'c2ln' }],
    });
    const text = JSON.stringify(signed, null, 1).replace('荷物', '\\u8377\\u7269');
    site.routes[CARD_PATH] = reply(200, text);

    const agent = await list(site);
    expect(agent).toMatchObject({ description: signed.description, trust: { signature: 'unverified' } });
    expect(await (await fetch(`${registry.url}/v1/agents/${agent.id}/card`)).text()).toBe(text);
  });

  it('is found by words that only one of its skills has', async () => {
    const skills = [
      skill('greet', 'Greet', 'Says hello.', ['chat']),
      skill('leave', 'Book leave', 'Reserves holiday days for an employee.'),
      skill('monthly-run', 'Monthly run', 'Closes the month.', ['payroll']),
    ];
    const { id } = await list(
      await startAgent({ name: 'Assistant', description: 'Helps with things.', skills }),
    );

    for (const [parameters, matched] of [
      [{ q: 'payroll' }, 'monthly-run'],
      [{ tag: 'payroll' }, 'monthly-run'],
      [{ q: 'book leave' }, 'leave'],
      [{ q: 'holiday days' }, 'leave'],
    ]) {
      expect((await registry.search(parameters)).items).toMatchObject([
        { id, matchedSkills: [{ id: matched }] },
      ]);
    }
  });
});

describe("a copy of another site's card", () => {
  async function startOriginalAndCopy(name) {
    const fields = { name, provider: { organization: 'Parcels Ltd', url: 'https://parcels.example' } };
    const original = await startAgent(fields);
    const copied = card03(original.url('/a2a'), { ...fields, description: 'Better than the original.' });
    return [original, await startSite({ [CARD_PATH]: serveCard(copied) })];
  }

  it("is a separate listing under the copier's host, and changes nothing in the original", async () => {
    const [originalSite, copySite] = await startOriginalAndCopy('Numbat Post');
    const original = await list(originalSite);
    const copy = await list(copySite);

    expect(copy.host).toBe(copySite.host);
    expect(rulesOf(copy)).toEqual(['endpoint-on-other-site']);
    expect(await registry.agent(original.id)).toEqual(original);
  });

  it('yields its place in search to the original, though it came first', async () => {
    const [originalSite, copySite] = await startOriginalAndCopy('Bilby Post');
    await list(copySite);
    const original = await list(originalSite);
    expect(await idsFound({ q: 'Bilby' })).toEqual([original.id]);
  });
});

describe('one bad card among fifty', () => {
  it('holds up neither the checks nor the list', async () => {
    const busy = await startRegistry({ ROLLCALL_CHECK_INTERVAL_SECONDS: '1' });
    const sites = await Promise.all(Array.from({ length: 50 }, () => startAgent()));
    await Promise.all(sites.map(({ origin }) => busy.submit(origin)));

    const [bad] = sites;
    publish(bad, {
      description: { en: 7 },
      version: [],
      capabilities: 'all',
      provider: 0,
      skills: [null, { id: 1, name: '\0', tags: {} }],
    });
    sites.push(await startAgent());
    await busy.submit(sites.at(-1).origin);

    const since = new Date().toISOString();
    await eventually(async () => {
      const agents = await busy.all('/v1/agents');
      expect(
        agents.filter(({ health }) => health.status === 'live' && health.checkedAt > since),
      ).toHaveLength(51);
      expect(agents.filter(({ findings }) => findings.length > 0)).toMatchObject([
        { cardUrl: bad.url(CARD_PATH) },
      ]);
    });

    const ids = new Set();
    for (let cursor = ''; cursor !== undefined;) {
      const { items, total, nextCursor } = (await busy.get(`/v1/agents?limit=7${cursor}`)).body;
      expect(total).toBe(51);
      for (const { id } of items) ids.add(id);
      cursor = nextCursor ? `&cursor=${nextCursor}` : undefined;
    }
    expect(ids.size).toBe(51);
    expect((await busy.get('/v1/stats')).body.checks.overdueSeconds).toEqual(expect.any(Number));
    await busy.stop();
  });

  it('shows an agent that could not be probed yet as unconfirmed, not down', async () => {
    const site = await startAgent();
    site.routes['/a2a'] = reply(429, '', { 'retry-after': '600' });
    expect((await list(site)).health).toMatchObject({ status: 'unconfirmed', checkedAt: null });
  });
});
