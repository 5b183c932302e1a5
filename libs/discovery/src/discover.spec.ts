import { afterEach, describe, expect, it } from '@jest/globals';
import { Egress } from '@app/egress';
import { card03, card10, serveCard, startAgent } from '../../../test/support/agent.js';
import {
  CARD_PATH,
  html,
  json,
  LEGACY_CARD_PATH,
  redirect,
  reply,
  startSite,
  stopSites,
} from '../../../test/support/site.js';
import { discover } from './discover.js';
import { limitsOf } from './limits.js';
import { parseTarget } from './target.js';

afterEach(stopSites);

const card = (fields = {}) => serveCard((site) => card03(site.url('/a2a'), fields));
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const pathsOf = (site) => site.requests.map(({ url }) => url).filter((url) => url !== '/robots.txt');

async function find(text, egressOptions = {}) {
  const resolver = async () => ['127.0.0.1'];
  const egress = new Egress({ allowNetworks: ['127.0.0.0/8'], resolver, ...egressOptions });
  const visit = egress.visit({ lane: 'submission', patienceMs: 1000 });
  try {
    const { own, walk, report } = await discover(visit, parseTarget(text), {
      reach: 'loopback',
      limits: limitsOf(),
    });
    const searches = [own];
    for await (const links of walk.cardLinks())
      for (const link of links) searches.push(await walk.readCard(link));
    return { ...report(), documents: searches.flatMap(({ found }) => found?.hit.document ?? []) };
  } finally {
    visit.close();
  }
}

describe('where cards are looked for', () => {
  it("reads a card's own URL in one request, and has nothing to say about it", async () => {
    const site = await startAgent();
    expect(await find(site.url(CARD_PATH))).toMatchObject({
      documents: [{ cardUrl: site.url(CARD_PATH), findings: [] }],
      findings: [],
      fetches: [{ url: site.url(CARD_PATH), outcome: 'card', status: 200 }],
    });
    expect(site.requests.at(-1).headers['a2a-version']).toBe('1.0');
  });

  it.each([
    ['the URL itself', '/cards/parcels', '/cards/parcels'],
    ['the home page', '/', '/'],
    ['a path prefix', '/tenants/42/', `/tenants/42${CARD_PATH}`],
    ['the origin of an endpoint', '/a2a', CARD_PATH],
    ['the origin of a mistaken card URL', '/agent.json', CARD_PATH],
  ])('finds the card at %s, and keeps failed guesses out of the findings', async (_place, path, cardPath) => {
    const site = await startSite({ [cardPath]: card(), '*': html() });
    expect(await find(site.url(path))).toMatchObject({
      documents: [{ cardUrl: site.url(cardPath), findings: [] }],
      findings: [],
    });
  });

  it("takes a tenant's card rather than its gateway's", async () => {
    const site = await startSite({
      '/t/1': card({ name: 'Tenant' }),
      [CARD_PATH]: card({ name: 'Gateway' }),
    });
    expect((await find(site.url('/t/1'))).documents).toMatchObject([{ cardUrl: site.url('/t/1') }]);
  });

  it('says why the card that was named cannot be read, though the origin has another', async () => {
    const site = await startSite({ '/t/1/card.json': reply(401), [CARD_PATH]: card() });
    expect(await find(site.url('/t/1/card.json'))).toMatchObject({
      documents: [{ cardUrl: site.url(CARD_PATH) }],
      findings: [{ rule: 'card-needs-credentials', url: site.url('/t/1/card.json') }],
    });
  });

  it('prefers the well-known path to an endpoint that gives the same card', async () => {
    const site = await startSite({ '/a2a': card(), [CARD_PATH]: card() });
    expect((await find(site.url('/a2a'))).documents).toMatchObject([{ cardUrl: site.url(CARD_PATH) }]);
  });

  it('prefers the current name even when the legacy one was submitted', async () => {
    const site = await startSite({
      [CARD_PATH]: serveCard(card10('https://a.example')),
      [LEGACY_CARD_PATH]: card(),
    });
    expect((await find(site.url(LEGACY_CARD_PATH))).documents).toMatchObject([
      { cardUrl: site.url(CARD_PATH) },
    ]);
  });

  it('says what is wrong with a broken card even though the legacy name has a good one', async () => {
    const site = await startSite({ [CARD_PATH]: card({ name: '' }), [LEGACY_CARD_PATH]: card() });
    const found = await find(site.origin);
    expect(rulesOf(found.documents[0])).toEqual(['card-only-at-legacy-path']);
    expect(found.documents[0].findings[0].message).toContain('lacks a name');
  });
});

describe('a target without a scheme', () => {
  it('is tried over https, then over http inside the allowed networks', async () => {
    const site = await startAgent({}, { host: '127.0.0.1' });
    const { documents, findings, fetches } = await find(`localhost:${site.port}`);
    expect(documents).toMatchObject([{ cardUrl: `http://localhost:${site.port}${CARD_PATH}` }]);
    expect(fetches.slice(0, 2).map(({ outcome }) => outcome)).toEqual(['tls-failed', 'card']);
    expect(findings).toEqual([]);
  });

  it('is not blamed for lacking TLS when it only lacks a card', async () => {
    const site = await startSite();
    expect(rulesOf(await find(`${site.host}:${site.port}`))).toEqual(['card-not-found']);
  });

  it('is refused once, naming the setting, outside the allowed networks', async () => {
    const site = await startAgent();
    const found = await find(`${site.host}:${site.port}`, { allowNetworks: [] });
    expect(found.findings).toMatchObject([
      { rule: 'card-address-refused', fix: expect.stringContaining('ROLLCALL_ALLOW_NETWORKS') },
    ]);
    expect(found.fetches).toHaveLength(1);
    expect(site.requests).toEqual([]);
  });

  it('is the only kind that falls back to http', async () => {
    const site = await startAgent();
    expect(rulesOf(await find(`https://${site.host}:${site.port}`))).toEqual(['card-tls-failed']);
    expect(site.requests).toEqual([]);
  });
});

describe('a name with no address', () => {
  const only = (name) => ({ resolver: async (host) => (host === name ? ['127.0.0.1'] : []) });

  it.each(['', 'http://'])('falls back to www if it is a bare domain (%#)', async (scheme) => {
    const site = await startAgent({}, { host: '127.0.0.1' });
    expect(await find(`${scheme}acme.example:${site.port}`, only('www.acme.example'))).toMatchObject({
      documents: [{ cardUrl: `http://www.acme.example:${site.port}${CARD_PATH}` }],
      findings: [],
    });
  });

  it('is reported as it was typed if www has none either', async () => {
    expect((await find('acme.example', only('none'))).findings).toMatchObject([
      { rule: 'card-unreachable', url: `https://acme.example${CARD_PATH}` },
    ]);
  });

  it('has no fallback if it is a subdomain', async () => {
    const site = await startAgent({}, { host: '127.0.0.1' });
    await find(`eu.acme.example:${site.port}`, only('www.eu.acme.example'));
    expect(site.requests).toEqual([]);
  });
});

describe('a query', () => {
  const byAssistant = (request, response, site) => {
    const name = new URL(request.url, site.origin).searchParams.get('assistant_id');
    return (name ? card({ name }) : reply(400))(request, response, site);
  };

  it.each([
    [`${CARD_PATH}?assistant_id=a%20b`],
    ['/?assistant_id=a%20b'],
    ['/a2a?utm_source=mail&assistant_id=a%20b&v=2'],
  ])('is kept as far as the card needs it, from %s', async (path) => {
    const site = await startSite({ [CARD_PATH]: byAssistant });
    const { documents } = await find(site.url(path));
    expect(documents).toMatchObject([{ cardUrl: site.url(`${CARD_PATH}?assistant_id=a%20b`) }]);
  });

  it('is dropped when the card is the same without it', async () => {
    const site = await startAgent();
    expect((await find(site.url('/?ref=news'))).documents).toMatchObject([{ cardUrl: site.url(CARD_PATH) }]);
  });

  it('is kept when the card is another without it', async () => {
    const site = await startSite({ '/card.json?id=2': card({ name: 'Second' }), '/card.json': card() });
    const cardUrl = site.url('/card.json?id=2');
    expect((await find(cardUrl)).documents).toMatchObject([{ cardUrl }]);
  });
});

describe('redirects', () => {
  it.each([
    [301, 308, '/c', undefined],
    [308, 302, '/b', '/c'],
    [307, 301, CARD_PATH, '/c'],
  ])('by %i then %i make %s the identity', async (first, second, cardPath, servedPath) => {
    const site = await startSite({
      [CARD_PATH]: redirect(first, '/b'),
      '/b': redirect(second, '/c'),
      '/c': card(),
    });
    const [document] = (await find(site.origin)).documents;
    expect(document.cardUrl).toBe(site.url(cardPath));
    expect(document.servedFrom).toBe(servedPath && site.url(servedPath));
  });

  it('never put a signed URL in a report', async () => {
    const site = await startSite({ [CARD_PATH]: redirect(301, '/store?sig=hunter2'), '/store': card() });
    const found = await find(site.origin);
    expect(found.documents).toMatchObject([{ cardUrl: site.url(CARD_PATH), servedFrom: site.url('/store') }]);
    expect(JSON.stringify(found)).not.toContain('hunter2');
  });
});

describe('CORS', () => {
  const plainCard = json(card03('https://a.example'));
  const onOrigin = (crossOrigin) => (request, response, site) =>
    (request.headers.origin ? crossOrigin : plainCard)(request, response, site);

  it.each([
    ['is missing', plainCard, ['card-cors-missing']],
    ['is sent only to a request with an origin', onOrigin(card()), []],
    ['refuses unknown origins', onOrigin(reply(403, 'Invalid CORS request')), ['card-cors-missing']],
  ])('that %s never hides the card', async (_how, handler, rules) => {
    const site = await startSite({ [CARD_PATH]: handler });
    expect((await find(site.origin)).documents.map(rulesOf)).toEqual([rules]);
  });
});

describe('a site without a listable card', () => {
  const MARKER = 'private-marker';

  it.each([
    ['card-not-found', reply(404, MARKER)],
    ['card-not-found', reply(403, MARKER, { server: 'AmazonS3' })],
    ['card-is-html', html(`<!doctype html><p>${MARKER}`)],
    ['card-needs-credentials', reply(401, MARKER)],
    ['card-needs-credentials', json({ message: MARKER }, { status: 403 })],
    ['card-blocked', html(`<p>${MARKER}`, 403)],
    ['card-blocked', reply(202, MARKER, { 'x-amzn-waf-action': 'challenge' })],
    ['card-http-error', reply(502, MARKER)],
    ['card-too-large', reply(200, MARKER.repeat(100_000))],
    ['card-url-unusable', redirect(302, '/again')],
    ['not-a-card', json({ name: MARKER, [MARKER]: MARKER })],
  ])('gets %s once, and nothing that it served is repeated', async (rule, handler) => {
    const site = await startSite({ '/robots.txt': reply(404), '*': handler });
    const found = await find(site.origin);
    expect(found.documents).toEqual([]);
    expect(rulesOf(found)[0]).toBe(rule);
    expect(rulesOf(found).lastIndexOf(rule)).toBe(0);
    expect(JSON.stringify(found)).not.toContain(MARKER);
  });

  const trailingComma = reply(200, JSON.stringify(card03('https://a.example')).replace(/}$/, ',}'));

  it.each([
    ['a trailing comma', '', { [CARD_PATH]: trailingComma }, 'card-not-json'],
    ['a trailing comma', CARD_PATH, { [CARD_PATH]: trailingComma }, 'card-not-json'],
    ['a trailing comma', '/a2a', { [LEGACY_CARD_PATH]: trailingComma, '/a2a': reply(401) }, 'card-not-json'],
    ['a trailing comma', '/my/card', { '/my/card': trailingComma }, 'card-not-json'],
    ['no name', '', { [CARD_PATH]: card({ name: undefined }) }, 'name-missing'],
    ['a page for a card', '', { [CARD_PATH]: html() }, 'card-is-html'],
    ['a failing card route', '', { [CARD_PATH]: reply(500) }, 'card-http-error'],
    ['502 for everything, over plain http', '', { '*': reply(502) }, 'card-http-error'],
  ])('that has %s gets that one error (%#)', async (_fault, path, routes, rule) => {
    const site = await startSite(routes);
    expect(rulesOf(await find(`${site.host}:${site.port}${path}`))).toEqual([rule]);
  });

  it('is not read against its robots.txt', async () => {
    const site = await startSite({ '/robots.txt': reply(200, 'User-agent: *\nDisallow: /'), '*': card() });
    expect(rulesOf(await find(site.origin))).toEqual(['card-disallowed-by-robots']);
    expect(pathsOf(site)).toEqual([]);
  });

  it('is asked once if it cannot be connected to', async () => {
    const site = await startSite();
    await site.stop();
    const found = await find(site.url('/tenants/42'));
    expect(rulesOf(found)).toEqual(['card-unreachable']);
    expect(found.fetches).toHaveLength(1);
  });

  it('is given up after two silences', async () => {
    const site = await startSite({ '/robots.txt': reply(404), '*': () => {} });
    expect(rulesOf(await find(site.url('/tenants/42'), { timeoutMs: 2000 }))).toEqual(['card-unreachable']);
    expect(pathsOf(site)).toHaveLength(2);
  });

  it('is left alone once it asks for a pause', async () => {
    const site = await startSite({ [CARD_PATH]: reply(429, '', { 'retry-after': '30' }) });
    expect(await find(site.origin)).toMatchObject({
      retryAfterMs: 30_000,
      findings: [{ rule: 'card-read-deferred' }],
    });
    expect(pathsOf(site)).toEqual([CARD_PATH]);
  });
});
