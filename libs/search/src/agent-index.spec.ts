import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { listedAgent as agent, skill } from '../../../test/support/listed-agent.js';
import { AgentIndex } from './agent-index.js';

function indexOf(...agents) {
  const index = new AgentIndex();
  for (const one of agents) index.put(one);
  return index;
}

const search = (index, query = {}) => index.search({ limit: 20, ...query });
const idsOf = ({ items }) => items.map(({ id }) => id);
const find = (index, query) => idsOf(search(index, query));
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

const support = agent('acme', {
  name: 'Acme Support',
  description: 'Helps customers with their purchases.',
  skills: [
    skill('Track Order', { description: 'Says where a parcel is.', tags: ['shipping'] }),
    skill('Process Refund', { description: 'Returns the money for an order.', tags: ['Customer Care'] }),
  ],
});
const weather = agent('weather', { name: 'Skies', description: 'Weather forecasts for any city.' });

describe('ranking', () => {
  it.each([
    ['time off', 'Real-time weather.'],
    ['check in', 'Checks spelling.'],
    ['on call', 'Calls a taxi.'],
  ])('takes half of %j for a weak fit', (q, description) => {
    expect(search(indexOf(agent('a', { description })), { q }).items).toMatchObject([{ fit: 'weak' }]);
  });

  it('finds "time off" where both words are', () => {
    const index = indexOf(
      agent('a', { description: 'Tells the time.' }),
      agent('b', { description: 'Books time off.' }),
    );
    expect(search(index, { q: 'time off' }).items[0]).toMatchObject({ id: 'b', fit: 'good' });
  });

  it('finds an agent by a sentence and shows the skill that fits', () => {
    const { items } = search(indexOf(support, weather), { q: 'I would like my money refunded' });
    const { skills, findings: _, ...item } = support;
    const { examples: _examples, ...matched } = skills[1];
    expect(items).toEqual([{ ...item, score: expect.any(Number), fit: 'weak', matchedSkills: [matched] }]);
    expect(items[0].score).toBeGreaterThan(0);
    expect(items[0].score).toBeLessThan(1);
  });

  it.each([
    [{ q: 'refund an order' }, 'good'],
    [{ q: 'acme support' }, 'good'],
    [{ q: 'acme.example' }, 'good'],
    [{ q: 'process_refund' }, 'good'],
    [{ skill: 'track-order' }, 'good'],
    [{}, 'good'],
    [{ q: 'order a pizza' }, 'weak'],
  ])('calls its match for %j %s, and keeps only a good one if asked', (query, fit) => {
    const index = indexOf(support);
    expect(search(index, query).items).toMatchObject([{ fit }]);
    expect(search(index, { ...query, fit: 'good' }).total).toBe(Number(fit === 'good'));
  });

  it('finds an agent that has no skills', () => {
    expect(find(indexOf(support, weather), { q: 'forecast' })).toEqual(['weather']);
  });

  it('finds nothing for words that no card has, or that mean nothing', () => {
    for (const q of ['zebra', 'of the', '"%_*\\\0']) expect(find(indexOf(support), { q })).toEqual([]);
  });

  it('finds Japanese text by a sentence', () => {
    const tenki = agent('tenki', { description: '全国の天気予報を提供します' });
    const honyaku = agent('honyaku', { description: '文書を英語に翻訳します' });
    expect(find(indexOf(honyaku, tenki), { q: '明日の天気を知りたい' })[0]).toBe('tenki');
  });

  it.each(['acme support', 'ACME.example', 'https://acme.example:8443/path', 'process_refund'])(
    'puts the exact match for %j first',
    (q) => {
      const words = 'acme support example process refund https path 8443';
      const rival = agent('rival', { name: `${words} ${words}`, skills: [skill(words)] });
      expect(find(indexOf(rival, support, weather), { q })).toEqual(['acme', 'rival']);
    },
  );

  it("puts a domain's agents before one that is only named after it", () => {
    const index = indexOf(agent('fake', { name: 'bank.com' }), agent('real', { host: 'agents.bank.com' }));
    expect(find(index, { q: 'bank.com' })).toEqual(['real', 'fake']);
  });

  it.each([{ q: 'refund' }, { skill: 'refund' }, {}])('puts live before protected for %j', (query) => {
    const skills = [skill('Refund')];
    const index = indexOf(
      ...many(10, (n) => agent(`a${n}`, { skills, status: n % 2 ? 'live' : 'protected' })),
    );
    expect(search(index, query).items.map(({ health }) => health.status)).toEqual([
      ...Array(5).fill('live'),
      ...Array(5).fill('protected'),
    ]);
  });

  it.each([
    ['one word repeated', { description: 'refund order '.repeat(5000) }],
    ['many words', { description: `refund order ${many(5000, (n) => `word${n}`).join(' ')}` }],
    ['many skills', { skills: many(1000, (n) => skill(['refund', 'order'][n] ?? `word${n}`)) }],
  ])('ranks a card stuffed with %s below an honest one', (_, fields) => {
    const others = many(300, (n) =>
      agent(`a${n}`, { description: 'Weather forecasts for any city on earth.' }),
    );
    const index = indexOf(agent('stuffed', fields), support, ...others);
    for (const q of ['refund', 'refund my order']) expect(find(index, { q })).toEqual(['acme', 'stuffed']);
  });

  it('finds a skill with an endless name by its tag', () => {
    const skills = [skill('Play '.repeat(1000), { tags: ['zither'] })];
    expect(find(indexOf(agent('long', { skills })), { q: 'zither' })).toEqual(['long']);
  });

  it('finds the last of a thousand long skills', () => {
    const skills = many(1000, (n) => skill(`Job${n}`, { description: 'filler '.repeat(100) }));
    for (const query of [{ q: 'do job999' }, { skill: 'job999' }]) {
      const [{ matchedSkills }] = search(indexOf(agent('big', { skills })), query).items;
      expect(matchedSkills.map(({ id }) => id)).toEqual(['job999']);
    }
  });
});

describe('filters', () => {
  const at = (binding, protocolVersion, status) => ({
    url: 'https://x.example/',
    binding,
    protocolVersion,
    status,
  });
  const special = agent('special', {
    host: 'xn--bcher-kva.example',
    description: 'Helps with a great many things, among them a refund.',
    interfaces: [at('HTTP+JSON', '0.3', 'live'), at('JSONRPC', '0.2', 'live'), at('GRPC', '0.1', 'down')],
    auth: ['apiKey'],
    capabilities: ['pushNotifications', 'streaming'],
    outputModes: ['image/*'],
    skills: [
      skill('Read Invoice', { tags: ['Book Keeping', 'scans, ocr'], inputModes: ['application/PDF; v=2'] }),
    ],
    trust: { signature: 'unverified', ownerVerified: true },
    team: 'books',
    labels: { env: 'prod' },
    provider: { organization: 'Ledgers Ltd' },
  });
  const index = indexOf(special, ...many(300, (n) => agent(`a${n}`, { description: 'Refunds.' })));

  it.each([
    { skill: 'readInvoice' },
    { skill: 'book-keeping' },
    { tag: ['BOOK_KEEPING', 'ocr'] },
    { host: 'Bücher.example' },
    { protocolVersion: '0.3.0' },
    { binding: 'http json' },
    { binding: 'json-rpc', protocolVersion: '0.2' },
    { inputMode: 'application/pdf' },
    { outputMode: 'image/png' },
    { capability: ['streaming', 'push_notifications'] },
    { auth: 'apikey' },
    { signed: true },
    { ownerVerified: true },
  ])('%j works alone, and with q before the cut', (filter) => {
    expect(find(index, filter)).toEqual(['special']);
    expect(find(index, { ...filter, q: 'refund' })).toEqual(['special']);
  });

  it.each([
    { binding: 'GRPC' },
    { protocolVersion: '0.1' },
    { binding: 'HTTP+JSON', protocolVersion: '0.2' },
    { tag: ['ocr', 'other'] },
    { tag: ['read-invoice'] },
    { skill: 'ocr', host: 'a1.example' },
    { skill: 'ocr', auth: 'none' },
    { skill: 'ocr', signed: false },
    { host: 'not a host' },
  ])('%j matches nothing', (filter) => {
    expect(search(index, filter)).toMatchObject({ items: [], total: 0, nextCursor: null });
  });

  it('shows only working agents unless asked for others', () => {
    const statuses = ['live', 'protected', 'unconfirmed', 'broken', 'down'];
    const mixed = indexOf(...statuses.map((status) => agent(status, { status })));
    expect(find(mixed)).toEqual(['live', 'protected']);
    expect(find(mixed, { status: statuses })).toEqual(statuses);
    expect(find(mixed, { status: ['down', 'broken'], binding: 'JSONRPC' })).toEqual(['broken', 'down']);
  });

  it('puts a skill of that name before one that only has the tag', () => {
    const tagged = many(9, (n) => agent(`a${n}`, { skills: [skill('Other', { tags: ['ocr'] })] }));
    expect(find(indexOf(...tagged, agent('named', { skills: [skill('OCR')] })), { skill: 'ocr' })[0]).toBe(
      'named',
    );
  });

  it('counts facets over all results, in values that work as filters', () => {
    const { facets, total } = search(index, { facets: true, limit: 1 });
    expect(total).toBe(301);
    expect(facets.auth).toEqual([
      { value: 'none', count: 300 },
      { value: 'apiKey', count: 1 },
    ]);
    for (const [name, values] of Object.entries(facets)) {
      expect(values).not.toEqual([]);
      for (const { value, count } of values) {
        const asList = ['status', 'tag', 'capability', 'team', 'label'].includes(name) && [value];
        expect(
          search(index, { [name]: asList || ({ true: true, false: false }[value] ?? value) }).total,
        ).toBe(count);
      }
    }
  });

  it('counts only the best 200 with q', () => {
    const { total, facets } = search(index, { q: 'refund', facets: true });
    expect([total, facets.status]).toEqual([200, [{ value: 'live', count: 200 }]]);
  });
});

describe('copies', () => {
  const endpoint = 'https://api.acme.com/a2a';
  const copy = (id, host, year, fields) =>
    agent(id, { name: 'Acme', host, endpoint, listedAt: `${year}-01-01T00:00:00.000Z`, ...fields });
  const copies = () => [
    copy('late', 'late.example', 2021),
    copy('origin', 'api.acme.com', 2023),
    copy('early', 'early.example', 2020),
    copy('site', 'www.acme.com', 2022),
  ];

  it.each([{}, { q: 'acme' }])(
    "shows the endpoint's own, else its site's, else the earliest, for %j",
    (query) => {
      const index = indexOf(...copies());
      for (const id of ['origin', 'site', 'early', 'late']) {
        expect(search(index, query)).toMatchObject({ items: [{ id }], total: 1 });
        index.remove(id);
      }
    },
  );

  it('chooses among those that pass the filters', () => {
    const index = indexOf(...copies(), copy('origin', 'api.acme.com', 2023, { status: 'down' }));
    expect(find(index)).toEqual(['site']);
    expect(find(index, { host: 'late.example' })).toEqual(['late']);
  });

  it('keeps apart the tenants of one endpoint', () => {
    const tenant = (id) => ({ interfaces: [{ ...support.interfaces[0], tenant: id }] });
    expect(search(indexOf(...['a', 'b'].map((id) => copy(id, 'x.example', 2020, tenant(id))))).total).toBe(2);
  });
});

describe('changes', () => {
  const word = fc.constantFrom('refund', 'order', 'weather', 'invoice', 'parcel');
  const fields = fc.record({
    status: fc.constantFrom('live', 'protected', 'down'),
    description: fc.array(word).map((words) => words.join(' ')),
    skills: fc.array(
      fc.tuple(word, word).map(([name, tag]) => skill(name, { tags: [tag] })),
      { maxLength: 3 },
    ),
  });
  const copy = fc.constantFrom({}, { name: 'Copy', endpoint: 'https://copy.example/' });
  const changed = fc.tuple(fields, copy).map(([own, shared]) => ({ ...own, ...shared }));
  const change = fc.tuple(fc.nat(15), fc.option(changed, { freq: 4 }));
  const apply = (index, [n, next]) => (next ? index.put(agent(`c${n}`, next)) : index.remove(`c${n}`));
  const queries = [{}, { q: 'refund order' }, { skill: 'refund' }];

  it('after any changes, finds what a fresh index finds', () => {
    const summary = ({ items, total, facets }) => [
      items.map(({ id, score, health }) => [id, score, health.status]),
      total,
      facets,
    ];
    fc.assert(
      fc.property(fc.array(change, { maxLength: 100, size: 'max' }), (changes) => {
        const [updated, fresh] = [indexOf(), indexOf()];
        for (const one of changes) {
          apply(updated, one);
          search(updated, { facets: true });
        }
        for (const one of new Map(changes)) apply(fresh, one);
        for (const query of queries.map((one) => ({ ...one, facets: true }))) {
          expect(summary(search(updated, query))).toEqual(summary(search(fresh, query)));
        }
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it.each(queries)('pages through %j showing each unchanged agent once while others change', (query) => {
    const steady = fc.array(fields, { minLength: 10, maxLength: 40 });
    fc.assert(
      fc.property(
        steady,
        fc.infiniteStream(change),
        fc.integer({ min: 1, max: 7 }),
        (all, changes, limit) => {
          const index = indexOf(...all.map((one, n) => agent(`s${n}`, one)));
          const expected = find(index, { ...query, limit: 100 });
          const shown = [];
          let cursor;
          do {
            const page = search(index, { ...query, limit, cursor });
            shown.push(...idsOf(page).filter((id) => id.startsWith('s')));
            cursor = page.nextCursor;
            for (let n = 0; n < 3; n++) apply(index, changes.next().value);
          } while (cursor);
          expect(shown).toHaveLength(expected.length);
          expect(new Set(shown)).toEqual(new Set(expected));
        },
      ),
      { seed: 1, numRuns: 30 },
    );
  });

  it.each([{}, { q: 'agent' }])('refuses a damaged cursor, or that of another search, for %j', (query) => {
    const index = indexOf(...many(5, (n) => agent(`a${n}`)));
    const { nextCursor } = search(index, { ...query, limit: 2 });
    for (const wrong of [
      { cursor: '!' },
      { cursor: nextCursor.slice(1) },
      { cursor: nextCursor, tag: ['x'] },
    ]) {
      expect(() => search(index, { ...query, ...wrong })).toThrow(
        expect.objectContaining({ status: 400, code: 'cursor-invalid' }),
      );
    }
  });

  it('shows the latest check that agrees with its status', () => {
    const index = indexOf(weather);
    const latest = { ...weather.health, checkedAt: '2027-03-01T00:00:00.000Z', latencyMs: 9 };
    const older = { ...latest, checkedAt: '2027-02-01T00:00:00.000Z' };
    const failed = { ...latest, checkedAt: '2027-04-01T00:00:00.000Z', status: 'down' };
    for (const health of [latest, older, failed]) {
      index.noteCheck('weather', health);
      expect(search(index).items[0].health).toMatchObject(latest);
    }
  });
});
