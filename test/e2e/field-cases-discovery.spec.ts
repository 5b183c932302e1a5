import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { card03, card10, endpoint, serveCard, startAgent } from '../support/agent.js';
import { startRegistry, stopRegistries } from '../support/registry.js';
import {
  CARD_PATH,
  html,
  json,
  LEGACY_CARD_PATH,
  redirect,
  reply,
  startSite,
  stopSites,
} from '../support/site.js';

let registry;
beforeAll(async () => void (registry = await startRegistry()));
afterEach(stopSites);
afterAll(stopRegistries);

const card = serveCard((site) => card03(site.url('/a2a')));
const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const LIVE = { health: { status: 'live' } };

describe('finding a card', () => {
  it('follows two redirects to another host, and lists one agent under the URL that was asked for', async () => {
    const store = await startAgent();
    const site = await startSite({
      [LEGACY_CARD_PATH]: redirect(301, CARD_PATH),
      [CARD_PATH]: redirect(307, store.url(CARD_PATH)),
    });
    const { agents } = await registry.submit(site.url(LEGACY_CARD_PATH));
    expect(agents).toMatchObject([
      {
        ...LIVE,
        cardUrl: site.url(CARD_PATH),
        servedFrom: store.url(CARD_PATH),
        foundBy: { from: site.url(LEGACY_CARD_PATH) },
      },
    ]);
  });

  it('gives up on redirects that never end', async () => {
    const site = await startSite({ [CARD_PATH]: redirect(302, '/loop'), '/loop': redirect(302, '/loop') });
    const submission = await registry.submit(site.origin);
    expect(submission.agents).toEqual([]);
    expect(rulesOf(submission)).toContain('card-url-unusable');
    expect(site.requests.filter(({ url }) => url === '/loop')).toHaveLength(5);
  });

  it('lists one agent, from the current path, when the two paths hold two generations', async () => {
    const site = await startSite({
      [CARD_PATH]: serveCard(({ url }) => card10(url('/a2a'))),
      [LEGACY_CARD_PATH]: card,
      '/a2a': endpoint(['GetTask']),
    });
    const [agent] = (await registry.submit(site.origin)).agents;
    expect(agent).toMatchObject({ ...LIVE, cardUrl: site.url(CARD_PATH), generation: '1.0', findings: [] });
    expect((await registry.submit(site.url(LEGACY_CARD_PATH))).agents).toMatchObject([{ id: agent.id }]);
    expect(await registry.eventsOf(agent.id)).toEqual(['agent.listed']);
  });

  it('lists an agent under a path prefix, and rechecks it there', async () => {
    const path = `/tenants/42${CARD_PATH}`;
    const site = await startSite({ [path]: card, [CARD_PATH]: reply(405), '/a2a': endpoint() });
    const [agent] = (await registry.submit(site.url('/tenants/42'))).agents;
    expect(agent).toMatchObject({ ...LIVE, cardUrl: site.url(path), baseUrl: site.url('/tenants/42/') });

    site.requests.length = 0;
    await registry.recheck(agent.id);
    expect(site.requests.map(({ url }) => url)).toEqual([path, '/a2a']);
  });

  it.each([
    ['is not found', reply(404)],
    ['gives the home page', html()],
  ])('lists the legacy card, with advice, when the current path %s', async (_how, otherPaths) => {
    const site = await startSite({ [LEGACY_CARD_PATH]: card, '/a2a': endpoint(), '*': otherPaths });
    const submission = await registry.submit(site.origin);
    expect(submission.agents).toMatchObject([{ ...LIVE, cardUrl: site.url(LEGACY_CARD_PATH) }]);
    expect(submission.findings).toMatchObject([
      { rule: 'card-only-at-legacy-path', severity: 'advice', fix: expect.stringContaining(CARD_PATH) },
    ]);
  });

  it('names itself, and so passes a filter against HTTP libraries', async () => {
    const filtered = (request, ...rest) =>
      (/^(?:undici|node|$)/.test(request.headers['user-agent'] ?? '') ? reply(403, 'Forbidden') : card)(
        request,
        ...rest,
      );
    const site = await startSite({ [CARD_PATH]: filtered, '/a2a': endpoint() });
    expect((await registry.submit(site.origin)).agents).toMatchObject([LIVE]);
  });
});

describe('finding no card', () => {
  it('names the HTML of a catch-all route as the reason', async () => {
    const site = await startSite({ '*': html() });
    expect(await registry.submit(site.origin)).toMatchObject({
      agents: [],
      findings: [{ rule: 'card-is-html' }],
    });
  });

  it('says why other JSON at the card paths is no A2A card, and counts nothing', async () => {
    const manifest = json({
      name: 'Harbour Data',
      description: 'Tide tables for 1,204 ports. A2A is not offered.',
      url: 'https://harbour.example',
      mcp: { url: 'https://harbour.example/mcp' },
    });
    const site = await startSite({ [CARD_PATH]: manifest, [LEGACY_CARD_PATH]: manifest });
    const submission = await registry.submit(site.origin);
    expect(submission.agents).toEqual([]);
    expect(submission.findings).toContainEqual(
      expect.objectContaining({ rule: 'not-a-card', message: expect.stringMatching(/not an A2A card: \w/) }),
    );
    expect(await registry.all(`/v1/agents?host=${site.host}`)).toEqual([]);
  });

  it('names the fields that an empty object lacks', async () => {
    const site = await startSite({ [CARD_PATH]: json({}) });
    const submission = await registry.submit(site.origin);
    expect(submission.agents).toEqual([]);
    expect(rulesOf(submission)).toEqual(
      expect.arrayContaining(['name-missing', 'endpoint-missing', 'skills-missing']),
    );
  });

  it('reports a challenge page as a block, without posing as a browser', async () => {
    const site = await startSite({ '*': html('<!doctype html><title>Just a moment</title>', 403) });
    expect(await registry.submit(site.origin)).toMatchObject({
      agents: [],
      findings: [{ rule: 'card-blocked' }],
    });
    for (const { headers } of site.requests) expect(headers['user-agent']).toMatch(/^Rollcall/);
  });
});
