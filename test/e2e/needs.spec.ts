import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { UnmetNeeds } from '@app/search';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { commandLine } from '../support/command.js';
import { callSkill, callTool } from '../support/interfaces.js';
import { claimHost } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, stopSites } from '../support/site.js';
import { toyModel, writeModel } from '../support/toy-model.js';

const admin = { token: ADMIN_TOKEN };
const folder = mkdtempSync(join(tmpdir(), 'rollcall-needs-'));
const modelOf = (name, ...synonyms) =>
  writeModel(join(folder, name), toyModel([...synonyms, ['car'], ['cake'], ['boat']]));
let registry, replica, garage, bakery;

const fields = (name, thing) => ({
  name,
  description: `Sells a ${thing}.`,
  skills: [{ id: 'sell', name: 'Sell', description: thing, tags: [] }],
});
const needsOf = ({ id }) => `/v1/agents/${id}/needs`;
const teach = (agent, text) => registry.post(needsOf(agent), { text }, admin);
const first = async (q, on = registry) => (await on.search({ q })).items[0]?.name;
const finds = (q, name, on) => eventually(async () => expect(await first(q, on)).toBe(name));
const another = (env) => startRegistry({ ...registry.env, ...env }, { workers: 0 });

const allEmbedded = (on) =>
  eventually(async () =>
    expect((await on.get('/v1/stats')).body.search).toMatchObject({ mode: 'hybrid', pending: 0 }),
  );

async function list(name, thing) {
  const site = await startAgent(fields(name, thing));
  return { site, id: (await registry.submit(site.origin)).agents[0].id };
}

beforeAll(async () => {
  registry = await startRegistry({
    ROLLCALL_EMBEDDING_MODEL: modelOf('first', ['puncture', 'blowout']),
    ROLLCALL_DATA_DIR: folder,
  });
  [garage, bakery] = [await list('Garage', 'car'), await list('Bakery', 'cake')];
  replica = await another({ ROLLCALL_KEEP_SEARCH_DAYS: '7' });
  await Promise.all([registry, replica].map(allEmbedded));
});

afterAll(async () => {
  await Promise.all([stopRegistries(), stopSites()]);
  rmSync(folder, { recursive: true });
});

describe('a taught need', () => {
  let need;

  it('finds its agent at once, in other words too, and on another replica soon after', async () => {
    expect((await registry.search({ q: 'puncture', fit: 'good' })).total).toBe(0);
    const { status, body } = await teach(garage, ' Puncture ');
    need = body;
    expect([status, need]).toMatchObject([201, { agentId: garage.id, text: 'Puncture' }]);
    expect((await registry.search({ q: 'puncture' })).items[0]).toMatchObject({
      name: 'Garage',
      fit: 'good',
    });
    expect(await first('blowout')).toBe('Garage');
    await finds('blowout', 'Garage', replica);
  });

  it('is shown to no other caller', async () => {
    const q = 'blowout';
    const paths = ['', '/card', '/versions'].map((path) => `/v1/agents/${garage.id}${path}`);
    const replies = await Promise.all([
      ...[...paths, `/agents/${garage.id}`, '/v1/events', '/ard/agents'].map((path) => registry.get(path)),
      registry.get(`/v1/search?q=${q}&facets=true&include=card`),
      registry.get(`/?q=${q}`),
      registry.post('/ard/search', { query: { text: q } }),
      callSkill(registry, 'find-agents', { q }),
      callTool(registry, 'find_agents', { q }),
    ]);
    for (const { status, body } of replies) {
      expect(status).toBe(200);
      expect(JSON.stringify(body)).not.toMatch(/punctur/i);
    }
    expect((await registry.search({ q })).items[0].matchedSkills).toEqual([]);
    expect(await registry.eventsOf(garage.id)).toEqual(['agent.listed']);
    expect((await registry.get(needsOf(garage))).status).toBe(401);
  });

  it('outlasts a change of card, and a removal that is undone', async () => {
    garage.site.routes[CARD_PATH] = serveCard(card03(garage.site.url('/a2a'), fields('Marina', 'boat')));
    await registry.recheck(garage.id);
    await finds('blowout', 'Marina');
    await registry.request('DELETE', `/v1/agents/${garage.id}`, admin);
    expect(await first('puncture')).not.toBe('Marina');
    await registry.post(`/v1/agents/${garage.id}/restore`, {}, admin);
    await finds('blowout', 'Marina');
  });

  it('is there after a restart, with no model too, and is embedded again by a new one', async () => {
    const plain = await another({ ROLLCALL_EMBEDDING_MODEL: 'off' });
    await finds('puncture', 'Marina', plain);
    const ROLLCALL_EMBEDDING_MODEL = modelOf('second', ['other'], ['puncture', 'flat']);
    const upgraded = await another({ ROLLCALL_EMBEDDING_MODEL });
    await finds('flat', 'Marina', upgraded);
    await Promise.all([plain.stop(), upgraded.stop()]);
    expect(await first('blowout')).toBe('Marina');
  });

  it('is forgotten everywhere, and only through its own agent', async () => {
    const forget = (agent) => registry.request('DELETE', `${needsOf(agent)}/${need.id}`, admin);
    expect((await forget(bakery)).body.code).toBe('need-not-found');
    expect((await forget(garage)).status).toBe(204);
    expect((await registry.search({ q: 'puncture', fit: 'good' })).total).toBe(0);
    await eventually(async () =>
      expect((await replica.search({ q: 'puncture', fit: 'good' })).total).toBe(0),
    );
  });

  it('is kept once, and an agent has 50 at most, however many come together', async () => {
    const { id } = (await teach(bakery, 'Need 0')).body;
    expect((await teach(bakery, 'NEED   0')).body.id).toBe(id);
    const replies = await Promise.all(Array.from({ length: 52 }, (_, n) => teach(bakery, `need ${n + 1}`)));
    const refusals = replies.filter(({ status }) => status !== 201).map(({ body }) => body.code);
    expect(refusals).toEqual(Array(3).fill('too-many-needs'));
    expect((await registry.get(needsOf(bakery), admin)).body.items).toHaveLength(50);
    await registry.request('DELETE', needsOf(bakery), admin);
    expect((await registry.get(needsOf(bakery), admin)).body.total).toBe(0);
  });

  it("is for a moderator and the agent's team, not for its host's owner or another team", async () => {
    const keyWith = async (more) =>
      (await registry.post('/v1/keys', { name: 'key', ...more }, admin)).body.key;
    const member = async (team, prefixes) => {
      await registry.request('PUT', `/v1/teams/${team}`, { ...admin, body: { prefixes } });
      return keyWith({ team, scopes: ['submit'] });
    };
    const statusesOf = async (token) => {
      const taught = await registry.post(needsOf(garage), { text: 'moor a yacht' }, { token });
      const listed = await registry.get(needsOf(garage), { token });
      const forgotten = await registry.request('DELETE', needsOf(garage), { token });
      return [taught.status, listed.status, forgotten.status];
    };
    expect(await statusesOf((await claimHost(registry, garage.site)).key)).toEqual([403, 403, 403]);
    expect(await statusesOf(await keyWith({ scopes: ['moderate'] }))).toEqual([201, 200, 204]);
    expect(await statusesOf(await member('harbour', [garage.site.url('/')]))).toEqual([201, 200, 204]);
    expect(await statusesOf(await member('ovens', []))).toEqual([403, 403, 403]);
  });

  it.each(['', ' ?! ', 'a\0b', 'a'.repeat(501)])('cannot be %j', async (text) => {
    expect((await teach(bakery, text)).body).toMatchObject({
      code: 'input-invalid',
      detail: expect.stringMatching(/^text: /),
    });
  });
});

describe('unmet needs', () => {
  const unmet = async (on = replica) =>
    (await on.get('/v1/stats/unmet-needs', admin)).body.items.map(({ text, count }) => [text, count]);

  beforeAll(async () => {
    await unmet();
    await registry.sql('DELETE FROM unmet_need');
  });

  it('are not stored by default', async () => {
    await registry.search({ q: 'water my plants' });
    expect(await unmet(registry)).toEqual([]);
    expect(await registry.sql('SELECT FROM unmet_need')).toEqual([]);
  });

  it('are counted from every interface, the commonest first, for admins alone', async () => {
    await replica.search({ q: 'walk my dog\0' });
    await replica.search({ q: 'order a pizza' });
    await unmet();
    await replica.get('/?q=Order+a++Pizza');
    await replica.get('/v1/resolve?q=Is+there+an+agent+that+can+order+a+pizza%3F');
    await callSkill(replica, 'find-agents', { q: 'order a pizza', auth: 'none' });
    expect(await unmet()).toEqual([
      ['order a pizza', 4],
      ['walk my dog', 1],
    ]);
    expect((await replica.get('/v1/stats/unmet-needs')).status).toBe(401);
  });

  it('leave out good fits, typing, later pages and searches among a few agents', async () => {
    const plain = await another({ ROLLCALL_EMBEDDING_MODEL: 'off', ROLLCALL_KEEP_SEARCH_DAYS: '7' });
    await finds('Bakery', 'Bakery', plain);
    await plain.get('/?q=order+a+piz&typing=true');
    await plain.search({ q: 'Bakery', host: 'elsewhere.example' });
    const { nextCursor: cursor } = await plain.search({ q: 'sell a pizza', limit: 1, typing: true });
    expect(await plain.search({ q: 'sell a pizza', cursor })).toMatchObject({ good: 0, items: [{}] });
    expect(await unmet(plain)).toHaveLength(2);
    await plain.stop();
  });

  it('expire, and past a bound the rarest give way', async () => {
    await registry.sql("UPDATE unmet_need SET last_at = now() - interval '8 days' WHERE count = 1");
    expect(await unmet()).toEqual([['order a pizza', 4]]);
    await registry.sql(
      "INSERT INTO unmet_need (digest, day, text, count, last_at) SELECT n, '', n, 1, now() FROM generate_series(1, 20000) n",
    );
    for (let n = 0; n < 5000; n++) replica.api.app.get(UnmetNeeds).note({ q: `need ${n}`, limit: 1 });
    expect((await unmet())[0]).toEqual(['order a pizza', 4]);
    expect(await registry.sql('SELECT count(*)::int FROM unmet_need')).toEqual([{ count: 20_000 }]);
  });

  it('can be read, and answered by teaching, with the command', async () => {
    const rollcall = commandLine({ ROLLCALL_URL: replica.url, ROLLCALL_TOKEN: ADMIN_TOKEN });
    expect(await rollcall.text(['needs'])).toMatch(/4 +order a pizza/);
    const taught = await rollcall.text(['needs', 'teach', 'Bakery', 'order', 'a', 'pizza']);
    expect(await rollcall.text(['needs', 'list', 'Bakery'])).toContain('order a pizza');
    await rollcall.text(taught.trim().split(' rollcall ')[1].split(' '));
    expect((await replica.get(needsOf(bakery), admin)).body.total).toBe(0);
    rollcall.cleanUp();
  });

  it('are dropped when the setting is turned off', async () => {
    await replica.stop();
    await another({ ROLLCALL_EMBEDDING_MODEL: 'off' });
    await eventually(async () => expect(await registry.sql('SELECT FROM unmet_need')).toEqual([]));
  });
});
