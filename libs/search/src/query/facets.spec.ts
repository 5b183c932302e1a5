import { describe, expect, it } from '@jest/globals';
import { listedAgent, skill } from '../../../../test/support/listed-agent.js';
import { AgentIndex } from '../agent-index.js';
import { quantise, unit } from '../embedding/vector.js';
import { filterNamed } from '../filters.js';

function chance(seed) {
  const below = (bound) => Math.floor(((seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647) * bound);
  const pick = (values) => values[below(values.length)];
  return { below, pick, some: (values) => values.filter(() => below(3) === 0) };
}

/** With several interfaces, copies on other hosts, wildcards, and values that are spelt in several ways. */
function randomAgent(number, { below, pick, some }) {
  const original = below(4) === 0 ? below(30) : number;
  const status = pick(['live', 'live', 'protected', 'down']);
  return listedAgent(`a${number}`, {
    name: `Agent ${original}`,
    status,
    host: `h${below(40)}.example`,
    description: `${pick(['refund', 'refund', 'refund order', 'parcel'])} ${pick(['desk', 'line', 'help'])}`,
    interfaces: Array.from({ length: 1 + below(3) }, () => ({
      url: `https://e${original}.example/a2a`,
      binding: pick(['JSONRPC', 'HTTP+JSON', 'GRPC']),
      protocolVersion: pick(['1.0', '0.3', '0.3.0']),
      status,
    })),
    auth: some(['apiKey', 'api_key', 'bearer']),
    capabilities: some(['streaming', 'pushNotifications']),
    inputModes: some(['text', 'image/png', 'image/*', 'application/pdf', '*/*']),
    skills: [skill('Work', { tags: some(['PDF', 'pdf', 'e-mail', 'Email', 'tax', `t${below(50)}`]) })],
  });
}

const QUERIES = [
  {},
  { protocolVersion: '0.3' },
  { binding: 'GRPC', status: ['live', 'down'] },
  { tag: ['pdf'] },
  { auth: 'bearer', inputMode: 'image/*' },
  { q: 'refund' },
  { q: 'refund order', protocolVersion: '1.0' },
  { q: 'refund order', fit: 'good' },
  { q: 'parcel', capability: ['streaming'] },
];

const search = (index, query, meaning?) => index.search({ limit: 1, facetLimit: 4, ...query }, meaning);

describe.each([1, 2, 3])('the facets of random registry %d', (seed) => {
  const random = chance(seed);
  const agents = Array.from({ length: 600 }, (_, number) => randomAgent(number, random));
  const fresh = new AgentIndex();
  const direction = () => unit(Float32Array.from({ length: 64 }, () => random.below(100) - 40));
  for (const agent of agents) {
    fresh.put(agent);
    const vectors = Int8Array.of(...quantise(direction()), ...quantise(direction()));
    fresh.vectors.fill({ id: agent.id, asOf: agent.changedAt, vectors });
  }
  const meaning = direction();

  const CASES = QUERIES.flatMap((query) => [
    [query, 'words'],
    ...(query.q && !query.fit ? [[query, 'meaning']] : []),
  ]);

  it.each(CASES)('count what choosing a value gives, for %j by %s', (query, by) => {
    const find = (more) => search(fresh, { ...query, ...more }, by === 'meaning' ? meaning : undefined);
    const offered = Object.entries(find({ facets: true }).facets).flatMap(([name, values]) =>
      values.map(({ value, count }) => ({ name, value, count })),
    );
    expect(offered.length).toBeGreaterThan(15);
    for (const { name, value, count } of offered) {
      const { takes, schema } = filterNamed(name);
      const chosen = schema.parse(takes === 'all' ? [...(query[name] ?? []), value] : value);
      expect([name, value, count]).toEqual([name, value, find({ [name]: chosen }).total]);
    }
  });

  it('are the same on a replica that came to these agents another way', () => {
    const other = new AgentIndex();
    for (let number = 700; number > 400; number--) other.put(randomAgent(number, random));
    for (const query of QUERIES) search(other, { ...query, facets: true });
    for (const agent of agents.toReversed()) other.put(agent);
    for (let number = 600; number <= 700; number++) other.remove(`a${number}`);
    for (const query of QUERIES.map((one) => ({ ...one, facets: true })))
      expect(search(other, query).facets).toEqual(search(fresh, query).facets);
  });
});

describe('the facets of agents that are found only by what they were taught', () => {
  const NEED = 'glaze a vase';
  const countAndTotal = (index, name, value) => [
    search(index, { q: NEED, facets: true, facetLimit: 200 }).facets[name].find((one) => one.value === value)
      .count,
    search(index, { q: NEED, [name]: filterNamed(name).schema.parse(value) }).total,
  ];

  it('count one on a host that also has untaught agents', () => {
    const index = new AgentIndex();
    for (let number = 0; number < 140; number++)
      index.put(listedAgent(`a${number}`, number >= 128 ? { host: 'kiln.example' } : {}));
    for (let number = 0; number < 128; number++)
      index.teach(
        `a${number}`,
        Array.from('abcdefgh', (letter) => ({ text: `other ${letter}${letter}` })),
      );
    index.put(listedAgent('a0', { host: 'kiln.example', skills: [skill('Work')] }));
    index.teach('a0', [{ text: `${NEED} today` }]);
    expect(countAndTotal(index, 'host', 'kiln.example')).toEqual([1, 1]);
  });

  it('count those that copies have pushed down', () => {
    const index = new AgentIndex();
    const add = (id, text, fields) => {
      index.put(
        listedAgent(id, {
          description: `Only ${id.replaceAll(/\d/g, (digit) => 'abcdefghij'[digit])}`,
          ...fields,
        }),
      );
      index.teach(id, [{ text }]);
    };
    const skills = [skill('Work', { tags: ['clay'] })];
    for (let number = 0; number < 220; number++)
      add(`copy${number}`, `${NEED} today`, {
        skills,
        name: `Pair ${number >> 1}`,
        endpoint: 'https://e.example/a2a',
      });
    for (let number = 0; number < 50; number++)
      add(`single${number}`, `${NEED} today for less money`, { skills });
    for (let number = 0; number < 50; number++) add(`untagged${number}`, `${NEED} today`);
    expect(countAndTotal(index, 'tag', 'clay')).toEqual([160, 160]);
  });
});
