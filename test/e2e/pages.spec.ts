import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { DomUtils, parseDocument } from 'htmlparser2';
import { request } from 'undici';
import { Database } from '@app/database';
import { TakeCensus } from '@app/registry';
import { AgentIndex } from '@app/search';
import { exampleCall } from '../../apps/api/src/web/agent/example-call.js';
import { card03, card10, serveCard, startAgent } from '../support/agent.js';
import { createDatabase } from '../support/database.js';
import { listedAgent } from '../support/listed-agent.js';
import { claimHost } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { startRelay } from '../support/relay.js';
import { CARD_PATH, reply, startSite, stopSites } from '../support/site.js';

const BROWSER = { headers: { accept: 'text/html,*/*;q=0.8' } };

const elements = (page, test) => DomUtils.findAll(test, parseDocument(page).children);
const addressesIn = (page) =>
  elements(page, () => true).flatMap(({ attribs }) => attribs.href ?? attribs.src ?? attribs.action ?? []);
const assetsOf = (page) => [...new Set(addressesIn(page))].filter((path) => path.startsWith('/assets/'));

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

describe('pages', () => {
  let registry;
  beforeAll(async () => {
    registry = await startRegistry();
  });

  it('count agents for the overview by status, version and fault, each agent once', async () => {
    const untagged = (id) => ({ id, name: id, description: 'A skill without tags.' });
    await registry.submit((await startAgent({ skills: [untagged('a'), untagged('b')] })).origin);
    const broken = await startAgent();
    Object.assign(broken.routes, { [CARD_PATH]: serveCard(card10(broken.url('/a2a'))), '/a2a': reply(404) });
    await registry.submit(broken.origin);
    const [removed] = (await registry.submit((await startAgent({ name: 'Taken Down' })).origin)).agents;
    await registry.request('DELETE', `/v1/agents/${removed.id}`, { token: ADMIN_TOKEN });
    await new TakeCensus(registry.api.app.get(Database)).take();

    const { body } = await registry.get('/v1/stats/overview');
    expect(body.days.at(-1)).toMatchObject({
      statuses: [
        { status: 'broken', agents: 1 },
        { status: 'live', agents: 1 },
      ],
      protocolVersions: [
        { protocolVersion: '0.3', agents: 1, working: 1 },
        { protocolVersion: '1.0', agents: 1, working: 0 },
      ],
    });
    expect(body.faults).toMatchObject([
      { rule: 'endpoint-not-found', severity: 'error', agents: 1 },
      { rule: 'skill-tags-missing', agents: 1, summary: expect.stringContaining('no tags') },
    ]);
    expect(body.failures).toMatchObject([
      { reason: 'endpoint-not-found', agents: 1, meaning: expect.stringContaining('Nothing takes') },
    ]);
    expect(body.changes[0]).toMatchObject({
      type: 'agent.removed',
      name: 'Taken Down',
      reason: 'deleted',
      status: null,
    });
  });

  it('keep an earlier day of the census when the worker takes a new one', async () => {
    await registry.sql("UPDATE census SET day = (day::date - 2)::text, stale_at = now() + interval '9 days'");
    await eventually(async () =>
      expect((await registry.get('/v1/stats/overview')).body.days).toHaveLength(2),
    );
    expect((await registry.get('/v1/stats/overview?days=1')).body.days).toHaveLength(1);
  });

  it('allow no inline script or style, and let their own files be kept for a year', async () => {
    const { headers, body } = await registry.get('/');
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self'; style-src 'self';/,
    );
    expect(assetsOf(body)).toHaveLength(3);
    for (const path of assetsOf(body))
      expect((await registry.get(path)).headers.get('cache-control')).toContain('max-age=31536000');
  });

  it('stay under 100 kB for a card of 260 wordy skills with a long history, and reach every skill', async () => {
    const skillsOf = (release) =>
      Array.from({ length: 260 }, (_, number) => ({
        id: `skill-${number}`,
        name: `技能 ${number}`,
        description: `${release} ${'条件に基づいて予約します。'.repeat(30)}`,
        tags: number % 3 === 0 ? undefined : Array.from({ length: 12 }, (_, tag) => `旅行の予約${tag}`),
        examples: ['東京からパリへの往復チケットを予約したい'.repeat(5), { bad: true }],
      }));
    const site = await startAgent({ skills: skillsOf(0) });
    const report = await registry.submit(site.origin);
    const [{ id }] = report.agents;
    for (let release = 1; release <= 6; release += 1) {
      site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), { skills: skillsOf(release) }));
      await registry.recheck(id);
    }

    const load = async (path) => {
      const { status, body } = await registry.get(path);
      const files = await Promise.all(assetsOf(body).map(async (asset) => (await registry.get(asset)).body));
      expect([path, status, Buffer.byteLength(body + files.join('')) < 100_000]).toEqual([path, 200, true]);
      return body;
    };
    for (const path of [`/agents/${id}/card`, `/agents/${id}/versions`, `/reports/${report.id}`])
      await load(path);
    const seen = [];
    for (let path = `/agents/${id}`; path;) {
      const page = await load(path);
      seen.push(...page.match(/(?<=>技能 )\d+(?=<\/bdi>\s*<span)/g).map(Number));
      path = elements(page, ({ attribs }) => attribs.rel === 'next')[0]?.attribs.href;
    }
    expect(seen).toEqual(skillsOf(0).map((_, number) => number));
  });

  it.each(['1.0', '0.3'])('show a call that an A2A %s server completes', async (protocolVersion) => {
    const endpoint = { url: `${registry.url}/a2a`, binding: 'JSONRPC', protocolVersion };
    const { headers, body } = exampleCall({ skills: [], auth: [], requiredExtensions: [] }, endpoint);
    const { result } = (await registry.post('/a2a', body, { headers })).body;
    expect((result.task ?? result).status.state).toMatch(/completed/i);
  });

  it('say that a removed agent is no longer listed', async () => {
    const [{ id }] = (await registry.submit((await startAgent()).origin)).agents;
    await registry.request('DELETE', `/v1/agents/${id}`, { token: ADMIN_TOKEN });
    for (const part of ['', '/card', '/versions']) {
      const { status, body } = await registry.get(`/agents/${id}${part}`, BROWSER);
      expect([status, body]).toEqual([404, expect.stringContaining('<h1>No longer listed</h1>')]);
    }
  });

  it.each([
    ['/agents/none', 'No agent has this address'],
    ['/reports/none', 'No report has this address'],
    ['/operator/sources/none', 'No source has this address'],
  ])('say what is missing at %s in words for a person', async (path, words) => {
    const { status, body } = await registry.get(path, { ...BROWSER, token: ADMIN_TOKEN });
    expect([status, body]).toEqual([404, expect.stringContaining(words)]);
  });

  it('tell an admin where their test messages are set', async () => {
    const [{ id }] = (await registry.submit((await startAgent()).origin)).agents;
    const { body } = await registry.get(`/agents/${id}`, { ...BROWSER, token: ADMIN_TOKEN });
    expect(body).toMatch(/testMessages<\/code>\s+in\s+the\s+policy\s+file/);
  });

  it('show an owner their agent whose endpoint is no URL', async () => {
    const supportedInterfaces = [
      { url: 'parcels.example:99999', protocolBinding: 'GRPC', protocolVersion: '1.0' },
    ];
    const site = await startSite({ [CARD_PATH]: serveCard(card10('', { supportedInterfaces })) });
    const [{ id }] = (await registry.submit(site.origin)).agents;
    const { key } = await claimHost(registry, site);
    const { status, body } = await registry.get(`/agents/${id}`, { ...BROWSER, token: key });
    expect([status, body]).toEqual([200, expect.stringContaining('Manage')]);
  });

  it('take no parameter of a REST reply for a filter', async () => {
    const { body } = await registry.get('/?include=card&as=1.0');
    expect(body).toContain('Ignored, since');
    expect(body).not.toContain('Remove the filter');
  });

  it('show an owner their claim in a private registry', async () => {
    const { id, key } = await claimHost(registry, await startAgent());
    const closed = await startRegistry({ ...registry.env, ROLLCALL_ACCESS: 'private' }, { workers: 0 });
    expect((await closed.get(`/claims/${id}`, { ...BROWSER, token: key })).body).toContain('Verified');
    expect((await closed.get(`/claims/${id}`, BROWSER)).status).toBe(401);
  });

  it('are for browsers: programs still get problem documents', async () => {
    const typeOf = async (path, options) => (await registry.get(path, options)).headers.get('content-type');
    expect(await typeOf('/agents/unknown', BROWSER)).toContain('text/html');
    expect(await typeOf('/agents/unknown')).toContain('application/problem+json');
    expect(await typeOf('/v1/agents/unknown', BROWSER)).toContain('application/problem+json');
  });

  it('stay under the path of the public URL', async () => {
    const behind = await startRegistry(
      { ...registry.env, ROLLCALL_PUBLIC_URL: 'https://corp.example/agents-list' },
      { workers: 0 },
    );
    const addresses = addressesIn((await behind.get('/?q=parcel')).body);
    expect(addresses.filter((address) => !address.startsWith('/agents-list/'))).toEqual([
      '#main',
      '#filters',
    ]);
    expect((await behind.post('/submit', 'card=%7B%7D')).headers.get('location')).toMatch(
      /^\/agents-list\/reports\//,
    );

    const asAdmin = { token: ADMIN_TOKEN };
    const replies = [
      await behind.post('/v1/validations', { card: {} }),
      await behind.post('/v1/imports', { targets: ['ftp://a.invalid'] }, asAdmin),
    ];
    expect(replies.map(({ headers }) => headers.get('location'))).toEqual([
      expect.stringMatching(/^\/agents-list\/v1\/submissions\//),
      expect.stringMatching(/^\/agents-list\/v1\/imports\//),
    ]);
    const docs = addressesIn((await behind.get('/docs')).body);
    expect(docs.filter((address) => !address.startsWith('/agents-list/'))).toEqual([]);
    expect((await behind.get('/docs/start.js')).body).toContain('"/agents-list/openapi.json"');
  });

  it('say what to do without a key, without the database and past the rate limit', async () => {
    const relay = await startRelay(await createDatabase());
    const env = { DATABASE_URL: relay.url, ROLLCALL_ACCESS: 'read-only', ROLLCALL_READS_PER_MINUTE: '5' };
    const strict = await startRegistry(env, { workers: 0 });
    const refusal = ({ status, body }) =>
      `${status} ${DomUtils.textContent(parseDocument(body)).replaceAll(/\s+/g, ' ')}`;

    const keyless = await strict.post('/submit', 'target=parcels.example', BROWSER);
    expect(keyless.headers.get('www-authenticate')).toBe('Bearer');
    expect(refusal(keyless)).toMatch(/^401 .* Sign in to go on/);
    expect((await strict.get('/operator', BROWSER)).status).toBe(401);

    relay.cut();
    expect(refusal(await strict.get('/overview', BROWSER))).toMatch(/^503 .* Search still works/);
    expect((await strict.get('/', BROWSER)).status).toBe(200);
    await relay.restore();
    await eventually(async () =>
      expect(refusal(await strict.get('/', BROWSER))).toMatch(/^429 .* reload this page in \d+ seconds?/),
    );
    await strict.stop();
    relay.cut();
  });
});

describe('what pages count and say', () => {
  let registry;
  beforeAll(async () => {
    registry = await startRegistry();
  });

  const words = (node) => DomUtils.textContent(node).replaceAll(/\s+/g, ' ').trim();
  const read = async (path) => (await registry.get(path, BROWSER)).body;
  const having = (page, attribute, value) =>
    elements(page, ({ attribs }) => attribs[attribute]?.split(' ').includes(value));
  const textIn = (page, attribute, value) => having(page, attribute, value).map(words).join();
  const agentsOn = (page) => addressesIn(page).filter((path) => path.startsWith('/agents/'));
  const paste = (card) => registry.post('/submit', new URLSearchParams({ card }).toString(), BROWSER);

  it('lead from each figure of the overview to as many agents', async () => {
    const twice = await startAgent({ name: 'Twice' });
    twice.routes['/copy.json'] = twice.routes[CARD_PATH];
    const half = await startAgent();
    const card = card10(half.url('/a2a'), { name: 'Half' });
    card.supportedInterfaces.push({
      url: half.url('/old'),
      protocolBinding: 'JSONRPC',
      protocolVersion: '0.3',
    });
    half.routes[CARD_PATH] = serveCard(card);
    const broken = await startAgent({ name: 'Broken' });
    broken.routes['/a2a'] = reply(404);
    await Promise.all(
      [twice.origin, twice.url('/copy.json'), half.origin, broken.origin].map(registry.submit),
    );
    expect((await registry.get('/v1/stats')).body.agents.total).toBe(4);

    const figures = elements(
      await read('/overview'),
      ({ name, attribs }) => name === 'a' && /^\/(\?|$)/.test(attribs.href),
    )
      .map((anchor) => [anchor.attribs.href, /(?<=^| )\d+(?= |$)/.exec(words(anchor))?.[0]])
      .filter(([, figure]) => figure);
    expect(Object.fromEntries(figures)).toMatchObject({
      '/': '2',
      '/?status=all': '3',
      '/?status=live': '2',
      '/?status=down': '0',
      '/?protocolVersion=0.3&status=all': '2',
      '/?protocolVersion=0.3': '1',
      '/?protocolVersion=1.0': '1',
    });
    for (const [href, figure] of figures)
      expect([href, agentsOn(await read(href)).length]).toEqual([href, Number(figure)]);

    await new TakeCensus(registry.api.app.get(Database)).take();
    expect((await registry.get('/v1/stats/overview')).body.days.at(-1).protocolVersions).toEqual([
      { protocolVersion: '0.3', agents: 3, working: 2 },
      { protocolVersion: '1.0', agents: 1, working: 1 },
    ]);
  });

  it('say who went from what to what, and why', async () => {
    const site = await startAgent({ name: 'Flicker' });
    const [{ id }] = (await registry.submit(site.origin)).agents;
    const [removed] = (await registry.submit((await startAgent({ name: 'Spam' })).origin)).agents;
    const working = site.routes['/a2a'];
    site.routes['/a2a'] = reply(500);
    while ((await registry.agent(id)).health.status !== 'down') await registry.recheck(id);
    site.routes['/a2a'] = working;
    await registry.recheck(id);
    await registry.request('DELETE', `/v1/agents/${removed.id}`, { token: ADMIN_TOKEN });

    const page = await read('/overview');
    expect(textIn(page, 'class', 'feed')).toMatch(
      /^Spam was removed, because this registry's operator asked.* Flicker recovered, from down to live\..* Flicker went from live to down: server error\./,
    );
    expect(agentsOn(page)).not.toContain(`/agents/${removed.id}`);
  });

  it.each([
    ['/?q=ledger&limit=70', 'The best 200 working agents', ['1–70', '71–140', '141–200'], 'the best 200'],
    [
      '/?limit=70&capability=streaming',
      '240 working agents',
      ['1–70', '71–140', '141–210', '211–240'],
      '240',
    ],
  ])('give the position of each page of %s, and the way back', async (start, summary, ranges, total) => {
    const index = registry.api.app.get(AgentIndex);
    for (let number = 0; number < 240; number++)
      index.put(listedAgent(`n${number}`, { name: `Ledger ${number}`, capabilities: ['streaming'] }));
    const walk = async (path, rel) => {
      const page = await read(path);
      const next = having(page, 'rel', rel)[0]?.attribs.href;
      const here = {
        path,
        agents: agentsOn(page),
        position: /^\S+ of [a-z ]*\d+/.exec(textIn(page, 'class', 'pager'))[0],
      };
      return [here, ...(next ? await walk(next, rel) : [])];
    };

    expect(textIn(await read(start), 'data-announce', '')).toBe(summary);
    const forth = await walk(start, 'next');
    expect(forth.map(({ position }) => position)).toEqual(ranges.map((range) => `${range} of ${total}`));
    const back = await walk(forth.at(-1).path, 'prev');
    expect(back.map(({ agents }) => agents).reverse()).toEqual(forth.map(({ agents }) => agents));
  });

  it('offer providers only beside teams', async () => {
    const index = registry.api.app.get(AgentIndex);
    const provider = { organization: 'Acme' };
    index.put(listedAgent('alone', { provider }));
    index.put(listedAgent('teamed', { provider, team: 'payments' }));
    expect(await read('/?host=alone.example')).not.toContain('provider=Acme');
    expect(await read('/?host=teamed.example')).toContain('provider=Acme');
  });

  it.each([
    [
      'status=alive',
      'The filter “Status” cannot be alive. It takes live, protected, unconfirmed, broken, down or all.',
    ],
    ['signed=maybe', 'The filter “Signed card” cannot be maybe. It takes true or false.'],
    ['limit=0', 'The address has limit=0, which this page cannot use.'],
    ['cursor=cut', 'This link to a further page is damaged'],
  ])('say plainly what is wrong with %s, and lead on without it', async (parameter, said) => {
    const { status, body } = await registry.get(`/?q=refund&${parameter}`, BROWSER);
    expect([status, textIn(body, 'role', 'alert')]).toEqual([400, expect.stringContaining(said)]);
    const [way] = DomUtils.getElementsByTagName('a', having(body, 'role', 'alert'));
    expect(way.attribs.href).toBe('/?q=refund');
  });

  it("keep the API's wording off another page with a bad address", async () => {
    const { status, body } = await registry.get('/agents/any/skills?from=x', BROWSER);
    expect([status, body]).toEqual([400, expect.stringContaining('cannot use a part of its address')]);
  });

  it.each([
    ['over 10 kB', 2000, ''],
    ['of very many values', 2, '0,'.repeat(31_000)],
    ['too large to keep', 50_000, ''],
  ])('show a pasted card %s whole in the edit box, and its error', async (_kind, repeats, values) => {
    const card = `{"description":"${'Long. '.repeat(repeats)}","extra":[${values}0],"version":one}`;
    const { headers, body } = await paste(card);
    const page = headers.has('location') ? await read(headers.get('location')) : body;
    expect(textIn(page, 'id', 'card') === card).toBe(true);
    expect(textIn(page, 'class', 'noted')).toContain('"version":one}');
  });

  it('show where a card ends too early', async () => {
    const page = await read((await paste('{"name": "Cut",\n\n')).headers.get('location'));
    expect(textIn(page, 'class', 'noted')).toMatch(/^{"name": "Cut",.*not JSON/);
  });

  it('tell anyone who is crawled the truth about 429, in a private registry too', async () => {
    const closed = await startRegistry({ ...registry.env, ROLLCALL_ACCESS: 'private' }, { workers: 0 });
    const { status, body } = await closed.get('/crawler', BROWSER);
    expect([status, textIn(body, 'id', 'opt-out')]).toEqual([
      200,
      expect.stringMatching(/429.* could not be checked for a day.* default search leaves it out/),
    ]);
    expect(addressesIn(body)).not.toContain('/claims');
    expect(addressesIn(await read('/crawler'))).toContain('/claims');
  });

  it('refuse an unknown host name with a page whose style loads, and with nothing else', async () => {
    const ask = async (path) => {
      const { statusCode, body } = await request(registry.url + path, {
        headers: { ...BROWSER.headers, host: 'other.example' },
      });
      return { status: statusCode, page: await body.text() };
    };
    const { status, page } = await ask('/');
    expect([status, page]).toEqual([421, expect.stringContaining('goes by another name')]);
    const answers = await Promise.all([...assetsOf(page), '/crawler', '/v1/search'].map(ask));
    expect(answers.map((answer) => answer.status)).toEqual([200, 200, 200, 421, 421]);
  });

  it.each([
    ['application/json', 200],
    ['*/*', 200],
    ['text/event-stream', 406],
  ])('answer the documented MCP example, asked for as %s, with %i', async (accept, status) => {
    const { paths } = (await registry.get('/openapi.json')).body;
    const { example } = paths['/mcp'].post.requestBody.content['application/json'];
    const headers = { accept, 'content-type': 'application/json' };
    expect((await registry.post('/mcp', example, { headers })).status).toBe(status);
  });
});
