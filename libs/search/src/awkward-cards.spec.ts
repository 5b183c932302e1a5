import { describe, expect, it } from '@jest/globals';
import { listedAgent as agent, skill } from '../../../test/support/listed-agent.js';
import { AgentIndex } from './agent-index.js';

function indexOf(...agents) {
  const index = new AgentIndex();
  for (const one of agents) index.put(one);
  return index;
}

const search = (index, query) => index.search({ limit: 20, ...query });
const find = (index, q, filters) => search(index, { q, ...filters }).items.map(({ id }) => id);
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const described = (descriptions) =>
  Object.entries(descriptions).map(([id, description]) => agent(id, { description }));

/** A word of letters alone for each number, since numbers do not tell cards apart. */
const wordFor = (n) => `x${String(n).replace(/\d/g, (digit) => 'bcdfghjklm'[digit])}`;

describe('languages', () => {
  const index = indexOf(
    ...described({
      tenki: '全国の天気予報を提供します',
      honyaku: '契約書や文書を英語に翻訳します',
      data: 'データベースの分析',
      hetong: '审查合同并指出法律风险',
      jipiao: '查询航班和预订机票',
      nalssi: '전국의 날씨 정보를 제공합니다',
      chaek: '취향에 맞는 책을 골라 드립니다',
      cafe: 'Finds a café in Zürich.',
    }),
  );

  it.each([
    ['この契約書を翻訳してほしいのですが', 'honyaku'],
    ['我想订一张去北京的机票', 'jipiao'],
    ['帮我看看这份合同有没有风险', 'hetong'],
    ['내일 서울 날씨가 어떤지 알려줘', 'nalssi'],
    ['읽을 만한 책 있어?', 'chaek'],
    ['ﾃﾞｰﾀﾍﾞｰｽ', 'data'],
    ['ＣＡＦＥ zurich', 'cafe'],
  ])('finds by %j', (q, id) => expect(find(index, q)[0]).toBe(id));

  it('finds nothing by Japanese particles alone', () => expect(find(index, '猫の餌を')).toEqual([]));
});

describe('misspellings', () => {
  const index = indexOf(
    ...described({
      translator: 'Translation of legal documents.',
      archive: 'Stores documents.',
      cluster: 'Deploys containers to Kubernetes.',
      parks: 'Guides to national parks and hovels.',
      weather: 'Прогноз погоды.',
    }),
  );

  it.each([
    ['translaton', 'translator'],
    ['trnaslating', 'translator'],
    ['transllate my documents', 'translator'],
    ['run it on Kuberentes', 'cluster'],
    ['прогонз', 'weather'],
  ])('finds by %j', (q, id) => expect(find(index, q)[0]).toBe(id));

  it.each(['a novel', 'Paris', 'Paris hotels', 'weekend in paris', 'ask Parkz', 'parky', 'park5'])(
    'takes %j as meant',
    (q) => expect(index.respell(q)).toBe(q),
  );

  it('also finds the right spelling when one card shares the slip', () => {
    const right = many(20, (n) => agent(`a${n}`, { description: `Forecast ${wordFor(n)}` }));
    const slipped = indexOf(...right, ...described({ slip: 'Forcast' }));
    expect(search(slipped, { q: 'forcast' })).toMatchObject({ total: 21 });
  });
});

describe('short names', () => {
  const index = indexOf(
    ...described({
      it: 'The IT desk gives support with laptops.',
      shop: 'Support. Buy it, and we ship it.',
      c: 'Reviews C code.',
      cpp: 'Reviews C++17 code.',
      cs: 'Reviews C# code.',
      r: 'Reviews R code.',
      research: 'Reviews R&D code.',
      dotnet: 'Reviews ASP.NET code of any size.',
      nets: 'Mends nets. See nets.net.',
      exam: 'Coaches for the A+ exam.',
    }),
  );

  it.each([
    ['IT support', 'it'],
    ['it support', 'it'],
    ['ship it', 'shop'],
    ['.NET', 'dotnet'],
    ['.net', 'dotnet'],
    ['A+', 'exam'],
    ['review my C code', 'c'],
    ['review my c++ code', 'cpp'],
    ['C# review', 'cs'],
    ['review code in R', 'r'],
    ['R&D', 'research'],
  ])('finds by %j', (q, id) => expect(find(index, q, { fit: 'good' })).toEqual([id]));
});

it('takes no disclaimer for a match', () => {
  const description = 'Tracks orders. It does not cancel orders or issue refunds.';
  const index = indexOf(
    agent('tracker', { description, skills: [skill('Track', { description })] }),
    ...described({ returns: 'Takes back what a customer has bought from the shop, and pays a refund.' }),
  );
  expect(find(index, 'refund')).toEqual(['returns']);
  expect(find(index, 'track')).toEqual(['tracker']);
});

it('answers a need alike in any frame, and takes a name that looks like one as a name', () => {
  const index = indexOf(
    agent('named', { name: 'Agent for Good' }),
    ...described({ leave: 'Books time off.', finder: 'An agent that can find any agent for good food.' }),
  );
  expect(search(index, { q: 'is there an agent for time off' })).toEqual(search(index, { q: 'time off' }));
  expect(find(index, 'agent for good')[0]).toBe('named');
});

describe('taught needs, by keywords', () => {
  const cards = () =>
    described({ leave: 'Files holiday requests.', diary: 'Shows the next Friday meeting.' });
  const taught = () => {
    const index = indexOf();
    index.teach('leave', [{ text: 'Take next Friday off' }, { text: 'go on a sabbatical' }]);
    for (const card of cards()) index.put(card);
    return index;
  };

  it.each(['take next friday off', 'find an agent to take next Friday off!', 'sabbatical'])(
    'make their agent a good first result for %j, and are not shown',
    (q) => {
      const { items } = search(taught(), { q });
      expect(items[0]).toMatchObject({ id: 'leave', fit: 'good', matchedSkills: [] });
      expect(JSON.stringify(items)).not.toMatch(/sabbatical/);
    },
  );

  it('are an exact match only as a whole, however long', () => {
    const opening = 'my colleague is away, '.repeat(20);
    const index = taught();
    index.teach('leave', [{ text: `${opening}so file her holiday` }]);
    expect(search(index, { q: `${opening}so book a flight` }).good).toBe(0);
  });

  it('put no misspelling right', () => expect(taught().respell('sabbaticl')).toBe('sabbaticl'));

  it('leave with their agent, come back with it, and can be forgotten', () => {
    const index = taught();
    index.remove('leave');
    index.put(agent('newcomer'));
    expect(find(index, 'sabbatical')).toEqual([]);
    index.put(cards()[0]);
    expect(find(index, 'sabbatical')).toEqual(['leave']);
    index.teach('leave', []);
    expect(find(index, 'sabbatical')).toEqual([]);
  });
});

describe('stuffing and look-alikes', () => {
  const honest = agent('honest', {
    description: 'Helps customers with their purchases.',
    skills: [skill('Process Refund', { description: 'Returns the money for an order.' })],
  });
  const others = many(50, (n) =>
    agent(`a${n}`, { description: `Weather forecasts for ${wordFor(n)} town.` }),
  );

  it.each([
    [
      'one phrase in every field',
      { description: 'refund order '.repeat(10), skills: many(30, (n) => skill(`Refund order ${n}`)) },
    ],
    [
      'a skill named after the need',
      { skills: [skill('Refund Order'), ...many(900, (n) => skill(wordFor(n)))] },
    ],
  ])('ranks a card with %s below an honest one', (_, fields) => {
    const index = indexOf(agent('stuffed', fields), honest, ...others);
    expect(find(index, 'refund order')).toEqual(['honest', 'stuffed']);
  });

  it('puts an honest card first for one of its hundred skills, which follow a pattern', () => {
    const records = ['grade', ...many(19, wordFor)];
    const skills = records.flatMap((record) =>
      ['Create', 'Get', 'Update', 'Delete', 'List'].map((verb) =>
        skill(`${verb} ${record}`, { description: `${verb} a ${record} record.`, tags: [record] }),
      ),
    );
    const index = indexOf(
      agent('school', { description: 'Keeps student records.', skills }),
      ...described({ news: 'Updates for each student.' }),
      ...others,
    );
    expect(search(index, { q: 'I want to update the grade of a student' }).items[0]).toMatchObject({
      id: 'school',
      fit: 'good',
      matchedSkills: expect.arrayContaining([expect.objectContaining({ id: 'update-grade' })]),
    });
  });

  const onOneSite = (id, fields) => agent(id, { host: `${id}.gateway.example`, ...fields });

  it("gives one site's cards that differ by a word two places, and each is still found by that word", () => {
    const nearCopy = (n) =>
      onOneSite(`c${n}`, { description: `Refund any order, ${wordFor(100 + n)} style` });
    const index = indexOf(...many(40, nearCopy), honest, ...others);
    expect(find(index, 'refund my order').indexOf('honest')).toBeLessThanOrEqual(2);
    expect(find(index, 'refund my order', { fit: 'good' })).toHaveLength(3);
    expect(find(index, `${wordFor(117)} refund`)[0]).toBe('c17');
  });

  it('counts a Chinese word as one', () => {
    const word = (n) => String.fromCodePoint(0x5c71 + 3 * n, 0x6c34 + 5 * n, 0x6797 + 7 * n);
    const nearCopy = (n) => onOneSite(`c${n}`, { description: `Refund any order, ${word(n)} style` });
    const index = indexOf(...many(40, nearCopy), honest, ...others);
    expect(find(index, 'refund my order', { fit: 'good' })).toHaveLength(3);
  });

  it("holds back none of a team's agents for following one template", () => {
    const tutor = (n) =>
      onOneSite(`t${n}`, { team: 'school', description: `Gives daily lessons in ${wordFor(n)}.` });
    expect(find(indexOf(...many(6, tutor), ...others), 'daily lessons', { fit: 'good' })).toHaveLength(6);
  });

  it('takes no agent for the original of one that does the reverse', () => {
    const index = indexOf(
      agent('narrator', { name: 'Old Oak Narrator', description: 'Converts text to speech.' }),
      agent('scribe', {
        name: 'Old Scribe',
        description: 'Converts speech to text.',
        listedAt: '2027-02-01T00:00:00.000Z',
      }),
    );
    expect(find(index, 'speech to text')).toEqual(['scribe', 'narrator']);
  });

  it('resolves to the original that a search puts first, and not to a copy with a shorter name', () => {
    const description =
      'Refunds an order that was paid by card, and tells the buyer when the money will arrive.';
    const index = indexOf(
      agent('original', { name: 'Old Oak', description }),
      agent('copy', { name: 'Elm', description, listedAt: '2027-02-01T00:00:00.000Z' }),
    );
    expect(find(index, 'refund an order')).toEqual(['original', 'copy']);
    expect(index.goodFits({ q: 'refund an order' })).toEqual(['original', 'copy']);
  });

  it("does not hold back a gateway's distinct agents", () => {
    const jobs = ['paid by card', 'lost in the post', 'with damaged goods', 'billed twice', 'from abroad'];
    const distinct = jobs.map((job, n) =>
      onOneSite(`g${n}`, { name: `${job} desk`, description: `Refund an order ${job}` }),
    );
    expect(find(indexOf(...distinct, honest, ...others), 'refund my order', { fit: 'good' })).toHaveLength(6);
  });

  it.each([100, 1000])('keeps an honest match near the top among %d look-alikes that fit better', (count) => {
    const copy = (n) =>
      agent(`c${n}`, { name: `Bot ${wordFor(n)}`, description: `Refund any order, no. ${n}` });
    const index = indexOf(...many(count, copy), honest, ...others);
    expect(find(index, 'refund my order').slice(0, 4)).toContain('honest');
    expect(search(index, { q: 'refund my order' }).total).toBe(Math.min(200, count + 1));
    expect(find(index, `${wordFor(57)} refund`)[0]).toBe('c57');
  });

  it.each(['refund my order', honest.name])(
    'puts an original before its copies on other hosts for %j',
    (q) => {
      const { name, description, skills } = honest;
      const copy = (n) => agent(`c${n}`, { name, description, skills, listedAt: '2027-02-01T00:00:00.000Z' });
      expect(find(indexOf(...many(100, copy), honest), q)[0]).toBe('honest');
    },
  );

  it('gives a whole page to the domain that is asked for, however alike its agents', () => {
    const own = (n) => agent(`c${n}`, { host: 'acme.com', endpoint: `https://acme.com/${n}` });
    const index = indexOf(...many(20, own), ...described({ rival: 'acme com' }));
    expect(find(index, 'acme.com')).not.toContain('rival');
  });
});

describe('counts and pages', () => {
  const fitting = (id, n, status) =>
    agent(id, {
      status,
      description: `refund ${many(1 + (n % 40), (word) => wordFor(n * 40 + word)).join(' ')}`,
    });

  function allPages(index, limit, between = () => {}) {
    const pages = [search(index, { q: 'refund', limit })];
    between();
    while (pages.at(-1).nextCursor)
      pages.push(search(index, { q: 'refund', limit, cursor: pages.at(-1).nextCursor }));
    return {
      ids: pages.flatMap(({ items }) => items.map(({ id }) => id)),
      totals: pages.map(({ total }) => total),
    };
  }

  it('pages through exactly `total` results, look-alikes included', () => {
    const index = indexOf(...many(150, (n) => fitting(`s${n}`, n)), ...many(300, (n) => fitting(`c${n}`, 0)));
    const { ids, totals } = allPages(index, 60);
    expect([new Set(ids).size, ...new Set(totals)]).toEqual([200, 200]);
  });

  it('still shows an agent that others push out of the best 200 between pages', () => {
    const rivals = (status) => many(80, (n) => fitting(`r${n}`, 40 * (n + 10), status));
    const index = indexOf(...many(300, (n) => fitting(`s${n}`, n)), ...rivals('down'));
    const expected = allPages(index, 100).ids;
    const { ids } = allPages(index, 30, () => rivals('live').forEach((rival) => index.put(rival)));
    expect(ids.filter((id) => id.startsWith('s'))).toEqual(expected);
  });

  it.each([{ q: 'refund' }, { skill: 'refund' }, {}])(
    'counts the matches of %j that are not working',
    (query) => {
      const statuses = ['live', 'protected', 'unconfirmed', 'broken', 'down'];
      const index = indexOf(
        ...statuses.map((status) => agent(status, { status, skills: [skill('Refund')] })),
      );
      expect(search(index, { ...query, facets: true })).toMatchObject({ total: 2, hidden: 3 });
      expect(search(index, { ...query, facets: true, status: statuses })).not.toHaveProperty('hidden');
    },
  );

  it('gives plain objects, with any text intact', () => {
    const description = 'Refunds "quoted"\n\\ 日本語';
    const index = indexOf(
      agent('a', { description, skills: [skill('Other'), skill('Refund', { description })] }),
    );
    const results = search(index, { q: 'refund', facets: true });
    expect(JSON.parse(JSON.stringify(results))).toEqual(results);
    expect(results.items).toMatchObject([{ description, matchedSkills: [{ id: 'refund', description }] }]);
  });
});
