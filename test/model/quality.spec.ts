import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import {
  answersTo,
  framed,
  ndcg,
  percentGood,
  percentHit,
  percentRightIfGood,
} from '../../bench/relevance/measures.js';
import { town } from '../../bench/relevance/town.js';
import { startAgent } from '../support/agent.js';
import { WITH_MODEL } from '../support/models.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { reply, startSite, stopSites } from '../support/site.js';

const { cards, queries } = town();
const skill = (name, description) => ({ id: name.replaceAll(' ', '-'), name, description, tags: [] });
const oneLiner = (name, description) => ({ name, description, skills: [skill(name, description)] });

let registry;
const search = async (q, more) => (await registry.search({ q, limit: 5, ...more })).items;
const names = async (q, more) => (await search(q, more)).map(({ name }) => name);
const ask = (some) =>
  answersTo(some, async (q) => (await search(q)).map(({ name, fit }) => ({ label: name, fit })));

/** Lists the cards on one new site. */
async function list(...fields) {
  const { host } = await startSite();
  for (const card of fields) await registry.submit((await startAgent(card, { host })).origin);
  await eventually(
    async () =>
      expect((await registry.get('/v1/stats')).body.search).toMatchObject({ mode: 'hybrid', pending: 0 }),
    { timeoutMs: 280_000 },
  );
}

beforeAll(async () => {
  registry = await startRegistry(WITH_MODEL);
});

afterAll(async () => {
  await stopRegistries();
  await stopSites();
});

// Each part adds its agents to those before it.

describe('in a registry of two', () => {
  beforeAll(() =>
    list(
      oneLiner('Refund Agent', 'Refunds a customer order.'),
      oneLiner('Leave Agent', 'Files holiday requests and shows the remaining balance.'),
    ),
  );

  it('names the nearest agent for "order a pizza", as a weak fit that nobody is sent to', async () => {
    expect((await search('order a pizza'))[0]).toMatchObject({ name: 'Refund Agent', fit: 'weak' });
    expect((await registry.get('/v1/resolve?q=order+a+pizza')).status).toBe(404);
  });

  it('sends a caller to a good fit that has none of its words', async () => {
    const { body } = await registry.get('/v1/resolve?q=reimburse+a+purchase');
    expect(body.name).toBe('Refund Agent');
  });

  it('finds the leave agent for "time off", alike in a frame', async () => {
    const items = await search('time off');
    expect(items[0].name).toBe('Leave Agent');
    const ranking = (results) => results.map(({ name, score, fit }) => [name, score, fit]);
    expect(ranking(await search('is there an agent for time off'))).toEqual(ranking(items));
  });
});

describe("on a town's agents", () => {
  const { English, foreign, undefined: unanswerable } = Object.groupBy(queries, ({ style }) => style);
  beforeAll(() => list(...cards.map(({ fields }) => fields)));

  it('ranks short needs well, with or without a frame', async () => {
    expect(ndcg(await ask(English))).toBeGreaterThan(0.8);
    expect(ndcg(await ask(framed(English)))).toBeGreaterThan(0.8);
  });

  it('finds English cards by needs in other languages', async () => {
    expect(percentHit(await ask(foreign))).toBeGreaterThanOrEqual(90);
  });

  it('often finds a good fit, seldom a wrong one, and seldom one where there is none', async () => {
    const answers = await ask(English);
    expect(percentGood(answers)).toBeGreaterThanOrEqual(20);
    expect(percentRightIfGood(answers)).toBeGreaterThanOrEqual(90);
    expect(percentGood(await ask(unanswerable))).toBeLessThanOrEqual(10);
  });

  it('learns a need and its paraphrases, and leaves the other needs to their agents', async () => {
    const [{ id }] = await search('Roads');
    const before = ndcg(await ask(English));
    expect(await names('my pavement is icy and needs salt', { fit: 'good' })).toEqual([]);
    await registry.post(`/v1/agents/${id}/needs`, { text: 'salt an icy pavement' }, { token: ADMIN_TOKEN });
    for (const q of ['salt an icy pavement', 'my pavement is icy and needs salt'])
      expect((await search(q))[0]).toMatchObject({ id, fit: 'good' });
    expect(ndcg(await ask(English))).toBeGreaterThan(before - 0.02);
  });
});

describe('with awkward cards', () => {
  it('takes IT for an acronym', async () => {
    await list(
      oneLiner('Service Desk', 'IT help with laptops, printers and accounts.'),
      oneLiner('Shop Support', 'Customer support for our online shop.'),
    );
    expect((await names('IT support'))[0]).toBe('Service Desk');
  });

  it('takes a disclaimer for no match', async () => {
    await list(oneLiner('Tracker', 'Says where a parcel is. It does not cancel orders or issue refunds.'));
    expect(await names('issue a refund', { fit: 'good' })).toEqual(['Refund Agent']);
    expect(await names('cancel an order', { fit: 'good' })).not.toContain('Tracker');
  });

  it('puts an honest card first for one of its hundred skills', async () => {
    const records = `student teacher course grade room exam term fee parent club
      essay locker lesson module diploma absence timetable textbook tutor campus`.split(/\s+/);
    const skills = records.flatMap((record) =>
      ['Create', 'Get', 'Update', 'Delete', 'List'].map((verb) =>
        skill(`${verb} ${record}`, `${verb} a ${record} record.`),
      ),
    );
    await list({ name: 'Records', description: 'The records system.', skills });
    const [{ name, fit, matchedSkills }] = await search('I want to update the grade of a student');
    expect([name, fit, matchedSkills[0].name]).toEqual(['Records', 'good', 'Update grade']);
  });

  it('finds a word by its start', async () => {
    await list(oneLiner('Cluster Keeper', 'Restarts Kubernetes workloads.'));
    expect((await names('kube'))[0]).toBe('Cluster Keeper');
  });

  it("holds back none of a gateway's distinct agents", async () => {
    const languages = ['French', 'German', 'Polish', 'Korean', 'Swedish'];
    const jobs = [
      'contracts and deeds',
      'film subtitles',
      'medical reports',
      'user manuals',
      'restaurant menus',
    ];
    await list(
      ...languages.map((to, n) => oneLiner(`${to} Translator`, `Translates ${jobs[n]} into ${to}.`)),
    );
    expect((await names('translate a text')).sort()).toEqual(
      languages.map((to) => `${to} Translator`).sort(),
    );
  });

  it('counts in each facet what choosing it gives', async () => {
    const { facets } = await registry.search({ q: 'translate a text', facets: true });
    expect(facets.host.length).toBeGreaterThan(1);
    for (const { value: host, count } of facets.host)
      expect((await registry.search({ q: 'translate a text', host })).total).toBe(count);
  });

  it('sends nobody to the next agent while the right one is not working, and says so', async () => {
    const site = await startAgent(oneLiner('Piano Tuner', 'Books a visit to tune your piano.'));
    site.routes['/a2a'] = reply(404);
    await registry.submit(site.origin);
    await list(oneLiner('Piano Movers', 'Carries pianos to a new home.'));
    const q = 'my piano is out of tune';
    expect(await registry.search({ q })).toMatchObject({ good: 0, hiddenGood: 1 });
    expect((await registry.get(`/v1/resolve?q=${q}`)).status).toBe(404);
  });

  it("gives one site's forty near-copies two places", async () => {
    const words = ['red', 'blue', 'green', 'gold', 'grey'].flatMap((colour) =>
      ['fox', 'owl', 'elk', 'bee', 'ant', 'yak', 'cod', 'eel'].map((animal) => colour + animal),
    );
    await list(
      ...words.map((word) => oneLiner(`Dog Rescue ${word}`, 'Adopt a rescue dog or a puppy today.')),
    );
    expect((await names('adopt a puppy')).filter((name) => name.startsWith('Dog Rescue'))).toHaveLength(2);
    expect((await names('adopt a puppy')).slice(0, 3)).toContain('Shelter');
  });
});
