import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { EventFeed, EVERYONE, TakeCensus } from '@app/registry';
import { rpc, V1 } from '../support/a2a.js';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { runImport } from '../support/crawling.js';
import { callSkill } from '../support/interfaces.js';
import { issueKey, patchAgent, putTeam } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, html, redirect, reply, startSite, stopSites } from '../support/site.js';

const SCOPES = ['read', 'submit', 'imports', 'webhooks'];

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

describe("a team's hidden prefix", () => {
  let registry, gateway, member, outsider, report, hidden, before;

  const cardUrl = () => gateway.url('/vault/ledger/card.json');
  const submit = (target, token, path = 'submissions') =>
    registry.post(`/v1/${path}?wait=25`, { target }, { token });
  const requestsDuring = async (work) => {
    gateway.requests.length = 0;
    await work();
    return gateway.requests.map(({ url }) => url).filter((url) => /vault/i.test(url));
  };

  /** All that an outsider can learn without naming an agent. */
  async function outsideView() {
    await registry.workers[0].app.get(TakeCensus).take();
    const read = async (path) => (await registry.get(path, { token: outsider })).body;
    const searches = [
      'parcel',
      'parcel zanzibarite',
      'zanzibarit',
      'parcel zanzibarit',
      'zanzib',
      gateway.host,
      '',
    ];
    const { takenAt: _takenAt, ...overview } = await read('/v1/stats/overview');
    return {
      searches: await Promise.all(searches.map((q) => read(`/v1/search?facets=true&q=${q}`))),
      lists: await Promise.all(
        ['agents', 'agents?status=live&limit=1', `agents?host=${gateway.host}`, 'resolve?q=zanzibarite'].map(
          (path) => read(`/v1/${path}`),
        ),
      ),
      feed: [await read('/v1/events'), await read('/v1/events?cursor=latest')],
      overview,
      counts: (await read('/v1/stats')).agents,
      metrics: (await read('/metrics')).match(/^rollcall_agents.*/gm),
    };
  }

  beforeAll(async () => {
    registry = await startRegistry();
    const fields = {
      name: 'Zanzibarite Parcels',
      description: 'Keeps the zanzibarite ledger of each parcel.',
    };
    gateway = await startSite({
      '/vault/ledger/card.json': serveCard((site) => card03(site.url('/vault/ledger/a2a'), fields)),
      '/vault/ledger/a2a': endpoint(),
    });
    await putTeam(registry, 'vault', { prefixes: [gateway.url('/vault')], visibility: 'team' });
    member = (await issueKey(registry, SCOPES, { team: 'vault' })).key;
    outsider = (await issueKey(registry, SCOPES)).key;
    await registry.submit((await startAgent()).origin);
    before = await outsideView();
    report = (await submit(cardUrl(), member)).body;
    [hidden] = report.agents;
  });

  it('changes nothing that an outsider is told when it gains an agent', async () => {
    expect(hidden).toMatchObject({ team: 'vault', visibility: 'team', health: { status: 'live' } });
    expect(await outsideView()).toEqual(before);
    const { body } = await registry.get('/v1/search?q=zanzibarit', { token: member });
    expect(body.items.map(({ id }) => id)).toEqual([hidden.id]);
    expect((await registry.get('/v1/stats', { token: member })).body.agents.live).toBe(2);
  });

  it('gives one refusal for every spelling, whether or not an agent is there', async () => {
    const paths = [
      '/vault/ledger/card.json',
      '/vault/nothing',
      '/vault',
      '/VAULT/ledger',
      '/%76ault/ledger',
      '/%2576ault/x',
    ];
    paths.push(
      '//vault//ledger',
      '/open/..%2fvault/ledger',
      '/vault;v=1/ledger',
      '/vault./x',
      '/open/..;/vault',
      '/vault/..%2fx',
    );
    const targets = [
      ...paths.map(gateway.url),
      cardUrl().replace('http:', 'https:'),
      cardUrl().slice('http://'.length),
    ];
    const answers = new Set();
    const sent = await requestsDuring(async () => {
      for (const target of targets)
        for (const token of [undefined, outsider])
          for (const path of ['submissions', 'validations'])
            answers.add(JSON.stringify((await submit(target, token, path)).body));
    });
    expect([...answers].map((answer) => JSON.parse(answer))).toMatchObject([
      { status: 403, code: 'team-only' },
    ]);
    expect(sent).toEqual([]);
    expect((await submit(gateway.url('/vaulted'), outsider, 'validations')).status).toBe(200);
  });

  it('gets no request through a redirect, a link, an import or a recrawl', async () => {
    const site = await startSite({
      '/there': redirect(302, cardUrl()),
      '/nothing': redirect(302, gateway.url('/vault/nothing')),
      '/': html(`<link rel="agent-card" href="${cardUrl()}">`),
      '/llms.txt': reply(200, `# Agents\n- [Agent card](${cardUrl()})`),
    });
    const sent = await requestsDuring(async () => {
      for (const path of ['submissions', 'validations']) {
        for (const target of ['/there', '/nothing', '/']) {
          const { body } = await submit(site.url(target), outsider, path);
          expect(body.agents).toEqual([]);
          expect(body.findings.map(({ rule }) => rule)).toContain('card-team-only');
        }
      }
      const { body } = await registry.post(
        '/v1/imports',
        { targets: [cardUrl(), site.url('/there')] },
        { token: outsider },
      );
      await eventually(async () =>
        expect((await registry.get(`/v1/imports/${body.id}`, { token: outsider })).body).toMatchObject({
          state: 'done',
          listed: 0,
        }),
      );
      const ofSite = 'FROM known_target WHERE site = $1';
      await registry.sql(`UPDATE known_target SET due_at = now() WHERE id IN (SELECT id ${ofSite})`, [
        site.host,
      ]);
      await eventually(async () =>
        expect(await registry.sql(`SELECT ${ofSite} AND due_at <= now()`, [site.host])).toEqual([]),
      );
    });
    expect(sent).toEqual([]);
    expect(await runImport(registry, { targets: [cardUrl()] })).toMatchObject({ listed: 1 });
  });

  it("is not probed for an outsider's card, at once or on schedule, and goes on being checked itself", async () => {
    const site = await startSite({ [CARD_PATH]: serveCard(card03(gateway.url('/vault/ledger/a2a'))) });
    await registry.recheck(hidden.id);
    const sent = await requestsDuring(async () => {
      const [agent] = (await submit(site.origin, outsider)).body.agents;
      await registry.recheck(agent.id);
      expect((await registry.agent(agent.id)).health).toMatchObject({
        lastCheck: { reason: 'endpoint-team-only' },
      });
    });
    expect(sent).toEqual([]);
    await registry.recheck(hidden.id);
    expect((await registry.agent(hidden.id)).health.lastCheck.passed).toBe(true);
  });

  it("is not shown or probed when an insider's crawl meets an outsider's redirect or card", async () => {
    gateway.routes['/VAULT/ledger/card.json'] = gateway.routes['/vault/ledger/card.json'];
    const site = await startSite({
      '/borrowed.json': redirect(302, cardUrl()),
      '/respelt.json': redirect(301, gateway.url('/VAULT/ledger/card.json')),
      '/lent.json': serveCard(card03(gateway.url('/vault/ledger/a2a'))),
      '/relayed.json': serveCard((own) => card03(own.url('/relay'))),
      '/relay': redirect(307, gateway.url('/vault/ledger/a2a')),
    });
    for (const token of [ADMIN_TOKEN, member]) {
      const reportOn = async (path) => (await submit(site.url(path), token)).body;
      const [borrowed, respelt, lent, relayed] = await Promise.all(
        ['/borrowed.json', '/respelt.json', '/lent.json', '/relayed.json'].map(reportOn),
      );
      const refused = {
        agents: [],
        findings: expect.arrayContaining([expect.objectContaining({ rule: 'card-team-only' })]),
      };
      expect({ borrowed, respelt, lent, relayed }).toMatchObject({
        borrowed: refused,
        respelt: refused,
        lent: { agents: [{ health: { reason: 'endpoint-team-only' } }] },
        relayed: { agents: [{ health: { reason: 'endpoint-team-only' } }] },
      });
    }
    expect((await registry.get('/v1/search?q=zanzibarite&status=all')).body.items).toEqual([]);
  });

  it('gets no request for a claim that was opened before it was hidden', async () => {
    const site = await startSite();
    const { body: claim } = await registry.post('/v1/claims', { host: site.origin });
    await putTeam(registry, 'late', { prefixes: [site.origin], visibility: 'team' });
    site.requests.length = 0;
    const { body } = await registry.post(`/v1/claims/${claim.id}/verify`, {});
    expect([body.detail, site.requests]).toEqual([expect.stringContaining('a team keeps to itself'), []]);
  });

  it("shares no member's crawl, report or task with an outsider", async () => {
    const site = await startSite({ '/short': redirect(301, cardUrl()) });
    const own = (await submit(site.url('/short'), member)).body;
    expect(own.agents).toMatchObject([{ id: hidden.id }]);
    expect((await submit(site.url('/short'), outsider)).body).toMatchObject({ repeated: false, agents: [] });

    const preview = (await submit(site.url('/short'), member, 'validations')).body;
    for (const { id } of [report, own, preview]) {
      expect((await registry.get(`/v1/submissions/${id}`, { token: member })).status).toBe(200);
      expect((await registry.get(`/v1/submissions/${id}`, { token: outsider })).status).toBe(404);
    }

    const { task } = (await callSkill(registry, 'get-agent', { id: hidden.id }, { token: member })).body
      .result;
    const getTask = async (token) =>
      (await rpc(registry, 'GetTask', { id: task.id }, { token, headers: V1 })).body;
    expect((await getTask(member)).result.id).toBe(task.id);
    expect((await getTask(outsider)).error.code).toBe(-32001);
  });

  it("tells a team's webhook of an agent that it loses, and any other only what its maker may see", async () => {
    const [site, receiver] = await Promise.all([startAgent(), startSite({ '*': reply(204) })]);
    await putTeam(registry, 'first', { prefixes: [site.origin], visibility: 'team' });
    const { key } = await issueKey(registry, SCOPES, { team: 'first' });
    const add = (path, token, fields) =>
      registry.post('/v1/webhooks', { url: receiver.url(path), confirmed: true, ...fields }, { token });
    await Promise.all([
      add('/team', key, { team: 'first' }),
      add('/admin', ADMIN_TOKEN),
      add('/outsider', outsider),
    ]);
    const typesAt = (path) =>
      receiver.requests.filter(({ url }) => url === path).map(({ body }) => JSON.parse(body).type);

    await registry.submit(site.origin);
    await eventually(() => expect(typesAt('/team')).toEqual(['agent.listed']));
    await putTeam(registry, 'first');
    await eventually(() => expect(typesAt('/team')).toEqual(['agent.listed', 'agent.removed']));
    await eventually(async () =>
      expect(await registry.sql('SELECT FROM webhook WHERE due_at IS NOT NULL')).toEqual([]),
    );
    expect([typesAt('/admin')[0], typesAt('/outsider')]).toEqual(['agent.listed', []]);
  });

  it("keeps the card of an agent that was hidden by itself, and its block, from outsiders' reach", async () => {
    const site = await startAgent();
    await putTeam(registry, 'open', { prefixes: [site.origin] });
    const { id: reportId, agents } = (await submit(site.origin, outsider)).body;
    await patchAgent(registry, agents[0].id, { visibility: 'team' });
    expect((await registry.get(`/v1/submissions/${reportId}`, { token: outsider })).status).toBe(404);
    expect((await submit(site.origin, outsider, 'validations')).body).toMatchObject({
      agents: [],
      cards: [],
    });

    const block = (await registry.post('/v1/blocks', { agentId: agents[0].id }, { token: ADMIN_TOKEN })).body;
    const { key: token } = await issueKey(registry, ['moderate']);
    expect((await registry.get('/v1/blocks', { token })).body).toMatchObject({ items: [], total: 0 });
    expect((await registry.request('DELETE', `/v1/blocks/${block.id}`, { token })).status).toBe(404);
  });

  it('lists no copy of an agent that was hidden by itself, and still lists its neighbours', async () => {
    const cardOf = (name) => serveCard((own) => card03(own.url(`/${name}`), { name }));
    const site = await startSite({
      '/card.json?agent=one': cardOf('Quillwort'),
      '/CARD.json?agent=one': cardOf('Quillwort'),
      '/card.json?agent=one&spare=2': cardOf('Quillwort'),
      '/card.json?agent=two': cardOf('Neighbour'),
      '/short.json': redirect(302, '/card.json?agent=one'),
      '/turncoat.json': cardOf('Turncoat'),
    });
    await putTeam(registry, 'mixed', { prefixes: [site.origin] });
    const listedAt = async (path) => (await submit(site.url(path), ADMIN_TOKEN)).body.agents;
    const [[own], [turncoat]] = await Promise.all(['/card.json?agent=one', '/turncoat.json'].map(listedAt));
    await patchAgent(registry, own.id, { visibility: 'team' });

    const copies = ['/CARD.json?agent=one', '/card.json?agent=one&spare=2', '/short.json'];
    await Promise.all(copies.map(listedAt));
    expect((await registry.get('/v1/agents?name=Quillwort')).body.items).toEqual([]);
    expect(await listedAt('/card.json?agent=two')).toMatchObject([{ name: 'Neighbour' }]);
    site.routes['/turncoat.json'] = site.routes['/short.json'];
    await registry.recheck(turncoat.id);
    expect((await registry.agent(turncoat.id)).name).toBe('Turncoat');

    site.routes['/card.json?agent=one'] = redirect(301, '/CARD.json?agent=one');
    const { body } = await registry.post(`/v1/agents/${own.id}/refresh?wait=25`, {}, { token: ADMIN_TOKEN });
    expect(body.agents).toMatchObject([{ id: own.id, cardUrl: site.url(copies[0]), visibility: 'team' }]);
  });

  it.each([
    ['serves it too', '/CARD.json?agent=one', (card) => card],
    ['redirects to it for now', '/card.json', () => redirect(302, '/card.json?agent=one')],
  ])("does not bring back a hidden agent's open alias whose address %s", async (_case, former, route) => {
    const card = serveCard((own) => card03(own.url('/a2a'), { name: 'Moonwort' }));
    const site = await startSite({ '/card.json?agent=one': card });
    await putTeam(registry, `team-${randomUUID()}`, { prefixes: [site.origin] });
    const listAt = async (path) => (await submit(site.url(path), ADMIN_TOKEN)).body.agents[0].id;
    const id = await listAt('/card.json?agent=one');
    site.routes[former] = serveCard((own) => card03(own.url('/a2a')));
    const alias = await listAt(former);
    site.routes[former] = redirect(301, '/card.json?agent=one');
    await registry.recheck(alias);
    await patchAgent(registry, id, { visibility: 'team' });

    site.routes[former] = route(card);
    await registry.recheck(alias);
    expect((await registry.get(`/v1/agents/${alias}`)).status).toBe(404);
    expect((await registry.agent(alias)).id).toBe(id);
  });

  it("is not shown under an outsider's agent whose move to it is in doubt", async () => {
    const unlisted = gateway.url('/vault/unlisted.json');
    gateway.routes['/vault/unlisted.json'] = serveCard(
      card03(gateway.url('/vault/a2a'), { name: 'Spleenwort' }),
    );
    const site = await startAgent();
    const [{ id, cardUrl: own }] = (await submit(site.origin, outsider)).body.agents;
    site.routes[CARD_PATH] = redirect(301, unlisted);
    await submit(own, ADMIN_TOKEN);
    expect((await registry.get(`/v1/agents/${id}`)).body).toMatchObject({
      name: 'Parcel Tracker',
      health: { status: 'unconfirmed', reason: 'card-refused' },
      findings: expect.arrayContaining([expect.objectContaining({ rule: 'card-team-only' })]),
    });
  });

  it.each([301, 302])(
    'is not shown under an agent that answers %i with a card that redirects on',
    async (status) => {
      const store = await startSite({
        '/stored.json': serveCard((own) => card03(own.url('/a2a'), { name: 'Liverwort' })),
      });
      const onwards = redirect(302, store.url('/stored.json'));
      const [site, other] = [
        await startSite({ '/card.json': onwards, '/CARD.json': onwards }),
        await startAgent({ version: undefined }),
      ];
      await putTeam(registry, `team-${randomUUID()}`, { prefixes: [site.origin] });
      const [own] = (await submit(site.url('/card.json'), ADMIN_TOKEN)).body.agents;
      await patchAgent(registry, own.id, { visibility: 'team' });
      const [{ id, cardUrl: url }] = (await submit(other.origin, outsider)).body.agents;

      other.routes[CARD_PATH] = redirect(status, site.url('/CARD.json'));
      const { id: reportId } = (await submit(url, ADMIN_TOKEN)).body;
      expect((await registry.get(`/v1/agents/${id}`)).body.name).toBe('Parcel Tracker');
      expect(JSON.stringify((await registry.get(`/v1/submissions/${reportId}`)).body)).not.toContain(
        'Liverwort',
      );
    },
  );

  it('leaves alone an open agent to which it redirects', async () => {
    const site = await startAgent();
    const [{ id, cardUrl: url }] = (await submit(site.origin, outsider)).body.agents;
    gateway.routes['/vault/first'] = redirect(301, gateway.url('/vault/second'));
    gateway.routes['/vault/second'] = redirect(301, url);
    await submit(gateway.url('/vault/first'), member);
    const { body } = await registry.get(`/v1/agents/${id}`);
    expect(body).toMatchObject({ cardUrl: url, health: { status: 'live' } });
    expect(JSON.stringify(body)).not.toContain('vault');
  });

  it('leaves alone an agent that was listed at another spelling of it before', async () => {
    const site = await startSite({
      '/late/card.json': serveCard((own) => card03(own.url('/a2a'))),
      '/a2a': endpoint(),
    });
    const url = site.url('/late/card.json');
    await submit(url, outsider);
    await putTeam(registry, 'late', { prefixes: [site.url('/LATE')], visibility: 'team' });
    expect((await submit(url, ADMIN_TOKEN)).body.agents).toMatchObject([
      { team: null, health: { status: 'live' } },
    ]);
  });

  it("tells a webhook's filters nothing of the team and labels that a hidden agent has now", async () => {
    const site = await startAgent();
    await putTeam(registry, 'former', { prefixes: [site.url('/')] });
    const feed = registry.api.app.get(EventFeed);
    const start = await feed.head();
    const [{ id: agentId, cardUrl: url }] = (await submit(site.origin, outsider)).body.agents;
    await putTeam(registry, 'secret', { prefixes: [url], visibility: 'team' });
    await patchAgent(registry, agentId, { labels: { project: 'merger' } });

    const told = async (filter) =>
      (await feed.after(start, 10, EVERYONE, { agentId, ...filter })).map(({ type }) => type);
    expect({
      presentTeam: await told({ team: 'secret' }),
      otherTeam: await told({ team: 'vault' }),
      formerTeam: await told({ team: 'former' }),
      presentLabel: await told({ labels: ['project:merger'] }),
      otherLabel: await told({ labels: ['project:other'] }),
    }).toEqual({
      presentTeam: [],
      otherTeam: [],
      formerTeam: ['agent.removed'],
      presentLabel: ['agent.removed'],
      otherLabel: ['agent.removed'],
    });
  });

  it('is named in no referral to an outsider', async () => {
    const source = { kind: 'ard', url: gateway.url('/vault/ard'), referral: true };
    const { body: added } = await registry.post('/v1/sources', source, { token: member });
    const request = { query: { text: 'parcel' }, federation: 'referrals' };
    const referrals = async (token) =>
      (await registry.post('/ard/search', request, { token })).body.referrals;
    expect(await referrals(outsider)).toEqual([]);
    expect(await referrals(member)).toMatchObject([{ url: gateway.url('/vault/ard/search') }]);
    await registry.request('DELETE', `/v1/sources/${added.id}`, { token: member });
  });
});

describe("a follower's replay", () => {
  /** Park and Miller's generator, so that a failure repeats. */
  const chanceFrom = (seed) => (items) => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length];

  /** Applies events to a copy, and fails on any that makes no sense to someone who has only that copy. */
  function apply(copy, events) {
    for (const { type, agentId } of events) {
      expect([type, copy.has(agentId)]).toEqual([type, type !== 'agent.listed']);
      if (type === 'agent.removed') copy.delete(agentId);
      else copy.add(agentId);
    }
    return [...copy].sort();
  }

  /** An event has its details only if its agent is visible as it is read, which two readers do at different times. */
  function expectSame(one, other) {
    const comparable = (event, index) => {
      const { id, type, agentId, host, at } = event;
      return one[index]?.name && other[index]?.name ? event : { id, type, agentId, host, at };
    };
    expect(one.map(comparable)).toEqual(other.map(comparable));
  }

  it('equals its listing whatever changes, on pages, streams and webhooks, and after compaction', async () => {
    const pick = chanceFrom(20_270_102);
    const registry = await startRegistry({ ROLLCALL_REVIEW: 'required' });
    const asAdmin = { token: ADMIN_TOKEN };
    const sites = await Promise.all([startAgent(), startAgent(), startAgent(), startAgent()]);
    const prefixes = { red: [sites[0].origin, sites[1].origin], blue: [sites[2].origin] };
    await putTeam(registry, 'red', { prefixes: prefixes.red, visibility: 'team' });
    await putTeam(registry, 'blue', { prefixes: prefixes.blue });
    const keyOf = async (scopes, team) => (await issueKey(registry, [...SCOPES, ...scopes], { team })).key;
    const [submitter, ...others] = [
      await keyOf([]),
      await keyOf([]),
      await keyOf(['moderate']),
      await keyOf([], 'red'),
      await keyOf([], 'blue'),
    ];

    const stop = new AbortController();
    const followers = [];
    for (const token of [submitter, ...others, ADMIN_TOKEN]) {
      const receiver = await startSite({ '/hook': reply(204) });
      await registry.post('/v1/webhooks', { url: receiver.url('/hook'), confirmed: true }, { token });
      const headers = { accept: 'text/event-stream', authorization: `Bearer ${token}` };
      const stream = await fetch(`${registry.url}/v1/events`, { headers, signal: stop.signal });
      const follower = { token, receiver, streamed: '', copy: new Set(), cursor: '0', events: [] };
      const write = (text) => void (follower.streamed += text);
      stream.body
        .pipeThrough(new TextDecoderStream())
        .pipeTo(new WritableStream({ write }))
        .catch(() => {});
      followers.push(follower);
    }
    const listingOf = async ({ token }) =>
      (await registry.get('/v1/agents', { token })).body.items.map(({ id }) => id);
    async function catchUp(follower) {
      for (let page; page?.total !== 0; follower.cursor = page.nextCursor) {
        page = (await registry.get(`/v1/events?limit=7&cursor=${follower.cursor}`, follower)).body;
        follower.total ??= page.total;
        follower.events.push(...page.items);
        apply(follower.copy, page.items);
      }
      expect([...follower.copy].sort()).toEqual(await listingOf(follower));
    }

    const ids = [];
    for (const site of sites) {
      const token = prefixes.red.includes(site.origin) ? ADMIN_TOKEN : submitter;
      ids.push(
        (await registry.post('/v1/submissions?wait=25', { target: site.origin }, { token })).body.agents[0]
          .id,
      );
    }
    const visibility = () => pick(['team', 'everyone', 'everyone']);
    const steps = [
      () => patchAgent(registry, pick(ids), { visibility: visibility() }),
      () => patchAgent(registry, pick(ids), { visibility: visibility() }),
      () => registry.post(`/v1/agents/${pick(ids)}/approve`, {}, asAdmin),
      () => registry.post(`/v1/agents/${pick(ids)}/reject`, { reason: 'Not yet' }, asAdmin),
      () => registry.request('DELETE', `/v1/agents/${pick(ids)}`, asAdmin),
      () => registry.post(`/v1/agents/${pick(ids)}/restore`, {}, asAdmin),
      () => registry.post(`/v1/agents/${pick(ids)}/restore`, {}, asAdmin),
      async () => {
        const [from, to] = pick([
          ['red', 'blue'],
          ['blue', 'red'],
        ]);
        prefixes[to].push(...prefixes[from].splice(0, 1));
        for (const name of [from, to])
          await putTeam(registry, name, { prefixes: prefixes[name], visibility: visibility() });
      },
    ];
    for (let step = 0; step < 50; step++) {
      await pick(steps)();
      await Promise.all(followers.map(catchUp));
    }

    for (const follower of followers) {
      await eventually(async () => {
        await catchUp(follower);
        const streamed = Array.from(follower.streamed.matchAll(/^data: (.*)/gm), ([, json]) =>
          JSON.parse(json),
        );
        expectSame(streamed, follower.events);
        expectSame(
          follower.receiver.requests.map(({ body }) => JSON.parse(body).data),
          follower.events,
        );
      });
    }
    stop.abort();
    // A restored agent's check could still add an event while the totals below are compared.
    await registry.stopWorkers();
    const feed = registry.api.app.get(EventFeed);
    expect(new Set(followers.map(({ events }) => events.map(({ id }) => id).join())).size).toBe(
      followers.length,
    );

    // Retention passes through the feed a few events at a time, so that it ends at every kind of place.
    const head = Number(await feed.head());
    for (let last = 0; last < head;) {
      last += pick([3, 7, 12]);
      await registry.sql("UPDATE event SET at = now() - interval '31 days' WHERE id <= $1", [last]);
      await feed.compact();
      const newcomers = followers.map(({ token }) => ({ token, copy: new Set(), cursor: '0', events: [] }));
      await Promise.all(newcomers.map(catchUp));
      expect(newcomers.map(({ total }) => total)).toEqual(newcomers.map(({ events }) => events.length));
    }
  }, 120_000);
});
