import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { checkerOf } from '../support/json-schema.js';
import { describeWithReferenceData, referencePath } from '../support/reference-data.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, json, startSite, stopSites } from '../support/site.js';

const CARD_TYPE = 'application/a2a-agent-card+json';
const MANIFESTS = ['/.well-known/ard.json', '/.well-known/ai-catalog.json'];

let registry;
let sites;

const skill = (id, tags, examples) => ({ id, name: id, description: 'Handles a parcel.', tags, examples });
const search = async (query, more) => (await registry.post('/ard/search', { query, ...more })).body;
const explore = async (facets, query) =>
  (await registry.post('/ard/explore', { query, resultType: { facets } })).body;
const list = async (parameters) =>
  (await registry.get(`/ard/agents?${new URLSearchParams(parameters)}`)).body;
const retrieve = (identifier, options) =>
  registry.get(`/ard/agents/${encodeURIComponent(identifier)}`, options);
const addSource = (server, url, more) =>
  server.post('/v1/sources', { url, kind: 'ard', ...more }, { token: ADMIN_TOKEN });
const namesOf = (entries) => entries.map(({ displayName }) => displayName).sort();

beforeAll(async () => {
  registry = await startRegistry();
  const catalog = (site) => ({
    specVersion: '1.0',
    entries: [
      {
        identifier: `urn:air:127.0.0.3:shop:${'insurer'.repeat(20)}`,
        type: CARD_TYPE,
        data: card03(site.url('/a2a'), { name: 'Insurer', skills: [skill('insure', ['finance'])] }),
      },
    ],
  });
  sites = [
    await startAgent({
      name: 'Tracker',
      skills: [skill('track', ['shipping'], ['Where is it?', 'Is it late?'])],
    }),
    await startAgent(
      { name: 'Customs', skills: [skill('declare', ['shipping', 'tax'], ['Declare it'])] },
      { host: '127.0.0.2' },
    ),
    await startSite({ '/.well-known/ard.json': json(catalog), '/a2a': endpoint() }, { host: '127.0.0.3' }),
    await startSite({ [CARD_PATH]: serveCard((site) => card03(site.url('/gone'), { name: 'Ghost' })) }),
  ];
  for (const { origin } of sites) await registry.submit(origin);
});
afterAll(() => Promise.all([stopRegistries(), stopSites()]));

describe('search', () => {
  it('gives what REST gives, as entries, a page at a time', async () => {
    const { items } = await registry.search({ q: 'parcel' });
    const first = await search({ text: 'parcel' }, { pageSize: 2 });
    const second = await search({ text: 'parcel' }, { pageSize: 5000, pageToken: first.pageToken });
    expect([first.results.length, Object.keys(second)]).toEqual([2, ['results']]);
    expect([...first.results, ...second.results]).toMatchObject(
      items.map(({ id, name, score }) => ({
        displayName: name,
        score: Math.round(score * 100),
        source: `${registry.url}/ard`,
        metadata: { agentId: id, status: 'live' },
      })),
    );
  });

  it.each([
    [{ tags: ['tax', 'finance'] }, ['Customs', 'Insurer']],
    [{ tags: 'shipping', capabilities: ['track', 'insure'] }, ['Tracker']],
    [{ publisher: ['127.0.0.2', '127.0.0.3'], type: [CARD_TYPE, 'text/html'] }, ['Customs', 'Insurer']],
    [{ type: ['application/mcp-server-card+json'] }, []],
    [{ 'metadata.status': ['broken'] }, ['Ghost']],
    [{ 'a:tags': 'tax' }, ['Customs']],
  ])('takes any value of every key in %j', async (filter, names) => {
    const context = ['https://context.example/', { a: 'https://agenticresourcediscovery.org/ns#' }];
    expect(namesOf((await search({ text: 'parcel', filter, '@context': context })).results)).toEqual(names);
  });
});

it('counts the results of a search, or all working agents', async () => {
  const { facets } = await explore([
    { field: 'tags', limit: 1 },
    { field: 'type' },
    { field: 'publisher', minCount: 2 },
  ]);
  expect(facets).toEqual({
    tags: { buckets: [{ value: 'shipping', count: 2 }], otherCount: 2 },
    type: { buckets: [{ value: CARD_TYPE, count: 3 }], otherCount: 0 },
    publisher: { buckets: [], otherCount: 3 },
  });
  expect((await explore([{ field: 'tags' }], { text: 'insure' })).facets.tags.buckets).toEqual([
    { value: 'finance', count: 1 },
  ]);
});

describe('the list', () => {
  it('pages through agents in every status', async () => {
    const first = await list({ pageSize: 3 });
    const second = await list({ pageSize: 3, pageToken: first.pageToken });
    expect([...first.items, ...second.items].map(({ displayName }) => displayName)).toEqual([
      'Tracker',
      'Customs',
      'Insurer',
      'Ghost',
    ]);
    expect(Object.keys(second)).toEqual(['items', 'total']);
    expect(first.items[0]).toMatchObject({
      url: sites[0].url(CARD_PATH),
      tags: ['shipping'],
      capabilities: ['track'],
      representativeQueries: ['Where is it?', 'Is it late?'],
    });
  });

  it.each([
    ["displayName = 'TRACK'", ['Tracker']],
    [
      `type = '${CARD_TYPE}' AND publisherId = "127.0.0.2,127.0.0.3" and createdAfter > '2020-01-01'`,
      ['Customs', 'Insurer'],
    ],
    ['updatedAfter>2999-01-01T00:00:00Z', []],
    ['type=text/html', []],
  ])('filters by %s', async (filter, names) => {
    const { items, total } = await list({ filter });
    expect([namesOf(items), total]).toEqual([names, names.length]);
  });

  it("keeps a publisher's identifier, and serves an inline card at an address of its own", async () => {
    const [{ identifier, url, metadata }] = (await list({ filter: 'displayName=Insurer' })).items;
    expect(identifier).toMatch(/^urn:air:127.0.0.3:shop:insurer/);
    expect(metadata.cardUrl).toBe(`${sites[2].url(MANIFESTS[0])}#${identifier}`);
    expect(await (await fetch(url)).json()).toMatchObject({ name: 'Insurer' });
  });

  it('gives each entry back by its identifier', async () => {
    for (const entry of (await list()).items) {
      const { body, headers } = await retrieve(entry.identifier);
      expect(body).toEqual(entry);
      const again = await retrieve(entry.identifier, {
        headers: { 'if-none-match': headers.get('etag'), 'cache-control': 'max-age=0' },
      });
      expect(again.status).toBe(304);
    }
  });
});

it.each([
  ['POST', '/ard/search', '{', 400, 'INVALID_ARGUMENT'],
  ['POST', '/ard/search', { query: {} }, 400, 'INVALID_ARGUMENT'],
  ['POST', '/ard/search', { query: { text: 'x', pageSize: 1 } }, 400, 'INVALID_ARGUMENT'],
  ['POST', '/ard/search', { query: { text: 'x', filter: { colour: 'red' } } }, 400, 'INVALID_ARGUMENT'],
  ['POST', '/ard/search', { query: { text: 'x' }, pageToken: 'stale' }, 400, 'INVALID_ARGUMENT'],
  ['POST', '/ard/explore', { resultType: { facets: [{ field: 'colour' }] } }, 400, 'INVALID_ARGUMENT'],
  ['GET', '/ard/agents?filter=type%3Dx%20OR%20type%3Dy', undefined, 400, 'INVALID_ARGUMENT'],
  ['GET', '/ard/agents?orderBy=displayName', undefined, 400, 'INVALID_ARGUMENT'],
  ['GET', '/ard/agents/%E0%A4', undefined, 400, 'INVALID_ARGUMENT'],
  ['GET', '/ard/agents/nonsense', undefined, 400, 'INVALID_ARGUMENT'],
  ['GET', '/ard/agents/urn:air:nobody.example:x:y', undefined, 404, 'NOT_FOUND'],
  ['GET', '/ard/search', undefined, 404, 'NOT_FOUND'],
])("answers %s %s %j in ARD's error form", async (method, path, body, status, errorCode) => {
  const reply = await registry.request(method, path, { body });
  expect([reply.status, reply.body]).toEqual([status, { errorCode, message: expect.any(String) }]);
});

it('names a wrong value by the field that the caller wrote', async () => {
  expect((await search({ text: 'x', filter: { publisher: 'a b/' } })).message).toMatch(
    /^publisher.0: Expected a host/,
  );
  expect((await list({ filter: 'createdAfter > soon' })).message).toMatch(/^createdAfter: Expected an ISO/);
  expect((await list({ pageToken: 'x' })).message).toMatch(/^The pageToken/);
});

it.each(MANIFESTS)('names its card and its registry at %s, to any page', async (path) => {
  const { body, headers } = await registry.get(path);
  expect(body.entries.map(({ url }) => url)).toEqual([`${registry.url}${CARD_PATH}`, `${registry.url}/ard`]);
  expect(headers.get('access-control-allow-origin')).toBe('*');
});

it('asks for a key when the registry is private', async () => {
  const closed = await startRegistry({ ...registry.env, ROLLCALL_ACCESS: 'private' }, { workers: 0 });
  expect(await closed.get('/ard/agents')).toMatchObject({
    status: 401,
    body: { errorCode: 'UNAUTHENTICATED' },
  });
  expect((await closed.get(MANIFESTS[0])).status).toBe(401);
  expect((await closed.get(MANIFESTS[0], { token: ADMIN_TOKEN })).headers.get('cache-control')).toMatch(
    /^private/,
  );
});

it('lists the same agents in a second registry that takes it as a source, checks them itself, and refers back only if told to', async () => {
  const mirror = await startRegistry();
  const probesOf = ({ requests }) => requests.filter(({ method }) => method === 'POST').length;
  const probes = sites.map(probesOf);
  await addSource(mirror, `${registry.url}/ard`);

  const listingOf = async (server) =>
    (await server.all('/v1/agents')).map(({ cardUrl, health }) => `${cardUrl} ${health.status}`).sort();
  const expected = await listingOf(registry);
  await eventually(async () => expect(await listingOf(mirror)).toEqual(expected));
  expect(sites.map((site, n) => probesOf(site) > probes[n])).toEqual([true, true, true, true]);

  const request = { query: { text: 'parcel' } };
  const referrals = async () =>
    (await mirror.post('/ard/search', { ...request, federation: 'referrals' })).body.referrals;
  await addSource(mirror, (await startSite()).url('/unguessable/ard'), { referral: false });
  expect(await referrals()).toEqual([]);

  await addSource(mirror, `${registry.url}/ard?tenant=ours`, { referral: true, name: 'Upstream' });
  expect((await mirror.post('/ard/search', request)).body).not.toHaveProperty('referrals');
  expect(await referrals()).toMatchObject([
    { url: `${registry.url}/ard/search`, displayName: 'Upstream', type: 'application/ai-registry+json' },
  ]);
});

describeWithReferenceData("ARD's schemas", () => {
  it('accept every kind of reply', async () => {
    const read = (file) => parse(readFileSync(referencePath('protocol/schemas', file), 'utf8'));
    const faultsOf = checkerOf({
      'api.yaml': read('ard-v0.9/ard.openapi.yaml'),
      'ai-catalog.schema.json': read('ard-v0.9/ai-catalog.schema.json'),
      'entry.json': read('ard-v0.91/ard-entry.schema.json'),
    });
    const api = (name) => `api.yaml#/components/schemas/${name}`;
    await addSource(registry, (await startSite()).url('/a|b'), { referral: true });
    const found = await search({ text: 'parcel' }, { federation: 'referrals', pageSize: 2 });
    const listed = await list();
    const manifest = (await registry.get(MANIFESTS[0])).body;
    expect(found.referrals).toHaveLength(1);
    const replies = [
      [api('SearchResponse'), found],
      [api('ListResponse'), listed],
      [api('ExploreResponse'), await explore([{ field: 'tags' }, { field: 'metadata.ownerVerified' }])],
      [api('Error'), await search({})],
      ['ai-catalog.schema.json', manifest],
      ['entry.json#/$defs/ArdManifest', manifest],
      ...[...found.results, ...listed.items].map((entry) => ['entry.json', entry]),
    ];
    expect(replies.flatMap(([schema, reply]) => faultsOf(schema, reply))).toEqual([]);
    expect(faultsOf(api('ListResponse'), { items: [{ ...listed.items[0], identifier: 'x' }] })).not.toEqual(
      [],
    );
  });
});
