import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { v7 as newId } from 'uuid';
import { RemoveDeparted, SourceReads } from '@app/intake';
import { Queues } from '@app/queue';
import { ALL_SEEING } from '@app/registry';
import { card03, startAgent } from '../support/agent.js';
import { agentsOn, asAdmin, finished, startGateway } from '../support/crawling.js';
import { eventually, startRegistry } from '../support/registry.js';
import { CARD_PATH, html, json, redirect, reply, startSite, stopSites } from '../support/site.js';

const CARD_TYPE = 'application/a2a-agent-card+json';

let registry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => Promise.all([registry.stop(), stopSites()]));

/** Waits until the source has been read, its new targets crawled and its departures dealt with. */
async function settled(id) {
  const { lastRead } = await eventually(async () => {
    const { body } = await registry.get(`/v1/sources/${id}`, asAdmin);
    expect(body.state).toBe('idle');
    return body;
  });
  if (lastRead.importId) await finished(registry, lastRead.importId);
  const departed = 'SELECT FROM source_target WHERE source_id = $1 AND departed';
  await eventually(async () => expect(await registry.sql(departed, [id])).toEqual([]));
  return lastRead;
}

async function addSource(handler, settings = {}, path = '/list') {
  const site = await startSite({ [path]: handler });
  const { status, body } = await registry.post('/v1/sources', { url: site.url(path), ...settings }, asAdmin);
  expect(status).toBe(201);
  async function serve(next) {
    site.routes[path] = next;
    await registry.post(`/v1/sources/${body.id}/read`, {}, asAdmin);
    return settled(body.id);
  }
  return { id: body.id, site, serve, read: await settled(body.id) };
}

const lines = (...targets) => reply(200, targets.join('\n'));
const parameter = (request, name) => new URL(request.url, 'http://x').searchParams.get(name);
const namesOn = async (site) => (await agentsOn(registry, site)).map(({ name }) => name).sort();

describe('kinds of source', () => {
  it('reads a list, credits it, and crawls only new targets on the next read', async () => {
    const [first, second] = [await startAgent(), await startAgent()];
    const source = await addSource(lines('url', first.origin, 'ftp://example.com'));
    expect(source.read).toMatchObject({ outcome: 'complete', total: 1, rejected: [{ line: 3 }] });
    expect(await agentsOn(registry, first)).toMatchObject([
      { foundBy: { hook: 'source', from: source.site.origin } },
    ]);

    const requests = first.requests.length;
    await source.serve(lines(first.origin, second.origin));
    expect(await agentsOn(registry, second)).toHaveLength(1);
    expect(first.requests).toHaveLength(requests);
  });

  it('reads JSON that is paged by offset, as a2aregistry.org serves it', async () => {
    const gateway = await startGateway(5);
    const page = (request, response) => {
      const offset = Number(parameter(request, 'offset'));
      const agents = gateway.cardUrls.slice(offset, offset + 2).map((wellKnownURI) => ({ wellKnownURI }));
      json({ agents, total: 5 })(request, response);
    };
    const settings = {
      kind: 'json',
      itemsField: 'agents',
      urlField: 'wellKnownURI',
      paging: { by: 'offset' },
    };
    const { read, site } = await addSource(page, settings);
    expect(read).toMatchObject({ outcome: 'complete', total: 5 });
    expect(await agentsOn(registry, gateway)).toHaveLength(5);
    expect(site.requests.filter(({ path }) => path === '/list')).toHaveLength(3);
  });

  it('filters gzipped JSON Lines, as Agenstry serves them', async () => {
    const gateway = await startGateway(2);
    const items = [
      ...Array.from({ length: 5000 }, () => ({ kind: 'mcp_server', url: gateway.cardUrls[0] })),
      { kind: 'a2a_agent', url: gateway.cardUrls[1] },
    ];
    const feed = gzipSync(items.map((item) => `${JSON.stringify(item)}\n`).join(''));
    const { read } = await addSource(reply(200, feed), { kind: 'jsonl', filter: { kind: 'a2a_agent' } });
    expect(read).toMatchObject({ outcome: 'complete', total: 1, rejectedTotal: 0 });
    expect(await namesOn(gateway)).toEqual(['Agent 1']);
  });

  it('pages through an ARD registry', async () => {
    const gateway = await startGateway(2);
    const page = (request, response) => {
      const n = Number(parameter(request, 'pageToken'));
      const items = [
        { identifier: `urn:air:example.com:a:${n}`, type: CARD_TYPE, url: gateway.cardUrls[n] },
        { type: 'application/mcp-server-card+json', url: gateway.url(`/mcp/${n}`) },
      ];
      json({ items, pageToken: n === 0 ? '1' : undefined })(request, response);
    };
    const { read } = await addSource(page, { kind: 'ard' }, '/ard/agents');
    expect(read).toMatchObject({ outcome: 'complete', total: 2, rejectedTotal: 0 });
    expect(await namesOn(gateway)).toEqual(['Agent 0', 'Agent 1']);
  });

  it('stops at a source that ignores the paging parameter', async () => {
    const { origin } = await startSite();
    const { read } = await addSource(json([{ url: origin }]), { kind: 'json', paging: { by: 'offset' } });
    expect(read).toMatchObject({
      outcome: 'partial',
      total: 1,
      detail: expect.stringContaining('same page'),
    });
  });

  it('doubts a list that changes between its pages', async () => {
    const site = await startSite();
    const page = (request, response) => {
      const offset = Number(parameter(request, 'offset'));
      json({ items: [site.url(`/${offset}.json`)], total: 3 - offset })(request, response);
    };
    const { read } = await addSource(page, { kind: 'json', itemsField: 'items', paging: { by: 'offset' } });
    expect(read).toMatchObject({ outcome: 'partial', detail: 'The list changed while it was read.' });
  });

  it('follows nested manifests and inline cards, and sees them leave', async () => {
    const gateway = await startGateway(3);
    const inline = {
      identifier: 'urn:air:example.com:a:inline',
      type: CARD_TYPE,
      data: card03(gateway.url('/2/a2a')),
    };
    const nested = (...urls) => json({ entries: urls.map((url) => ({ type: CARD_TYPE, url })) });
    const top = (...more) =>
      json({ entries: [{ type: 'application/ai-catalog+json', url: '/nested' }, ...more] });
    const source = await addSource(top(), { kind: 'manifest', authoritative: true });
    expect(source.read.outcome).toBe('failed');

    source.site.routes['/nested'] = nested(gateway.cardUrls[0], gateway.cardUrls[1]);
    await source.serve(top(inline));
    expect(await namesOn(gateway)).toEqual(['Agent 0', 'Agent 1']);
    expect(await agentsOn(registry, source.site)).toHaveLength(1);

    source.site.routes['/nested'] = nested(gateway.cardUrls[1]);
    await source.serve(top());
    expect(await namesOn(gateway)).toEqual(['Agent 1']);
    expect(await agentsOn(registry, source.site)).toEqual([]);
  });
});

describe('an authoritative source', () => {
  it.concurrent(
    'removes an agent that leaves, keeps it out, and lists it again when it returns',
    async () => {
      const [stays, leaves] = [await startAgent(), await startAgent()];
      await registry.submit(leaves.origin);
      const source = await addSource(lines(stays.origin, leaves.url(CARD_PATH)), { authoritative: true });
      const [{ id }] = await agentsOn(registry, leaves);

      await source.serve(lines(stays.origin));
      expect(await registry.agent(id)).toMatchObject({ code: 'agent-removed' });
      expect(await registry.sql('SELECT due_at FROM check_state WHERE id = $1', [id])).toEqual([
        { due_at: null },
      ]);
      const target = [leaves.url('/')];
      expect(
        await registry.sql('UPDATE known_target SET due_at = now() WHERE target = $1 RETURNING id', target),
      ).toHaveLength(1);
      const recrawled = 'SELECT FROM known_target WHERE target = $1 AND due_at > now()';
      await eventually(async () => expect(await registry.sql(recrawled, target)).toHaveLength(1));
      expect(await agentsOn(registry, leaves)).toEqual([]);

      await source.serve(lines(stays.origin, leaves.url(CARD_PATH)));
      expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.removed', 'agent.listed']);
    },
  );

  it.concurrent('lists an agent again that was out of reach when it returned', async () => {
    const [stays, returns] = [await startAgent(), await startAgent()];
    const both = lines(stays.origin, returns.origin);
    const source = await addSource(both, { authoritative: true });
    await source.serve(lines(stays.origin));
    const card = returns.routes[CARD_PATH];
    returns.routes[CARD_PATH] = reply(500);
    await source.serve(both);
    expect(await agentsOn(registry, returns)).toEqual([]);

    returns.routes[CARD_PATH] = card;
    await source.serve(both);
    expect(await agentsOn(registry, returns)).toHaveLength(1);
    expect((await source.serve(both)).importId).toBeNull();
  });

  it.concurrent('removes nothing after a read that failed, broke off or was empty', async () => {
    const [first, second] = [await startAgent(), await startAgent()];
    const source = await addSource(lines(first.origin, second.origin), { authoritative: true });
    const brokenOff = (_request, response) =>
      response
        .writeHead(200)
        .write(`${first.origin}\n`.repeat(300), () => setTimeout(() => response.destroy(), 100));
    const outcomes = [];
    for (const handler of [
      reply(500),
      html(),
      lines(),
      brokenOff,
      lines(first.origin, 'Try again', 'Sorry'),
    ]) {
      outcomes.push((await source.serve(handler)).outcome);
    }
    expect(outcomes).toEqual(['failed', 'failed', 'empty', 'partial', 'held']);
    expect(await agentsOn(registry, second)).toHaveLength(1);
  });

  it.concurrent('sees an agent leave a manifest that is nested on another origin of its site', async () => {
    const gateway = await startGateway(2);
    const entries = gateway.cardUrls.map((url) => ({ type: CARD_TYPE, url }));
    const source = await addSource(json({ entries: [] }), { kind: 'manifest', authoritative: true });
    const nested = await startSite({ '/nested': json(() => ({ entries })) }, { host: source.site.host });
    const top = json({ entries: [{ type: 'application/ai-catalog+json', url: nested.url('/nested') }] });
    await source.serve(top);
    expect(await namesOn(gateway)).toEqual(['Agent 0', 'Agent 1']);
    entries.pop();
    await source.serve(top);
    expect(await namesOn(gateway)).toEqual(['Agent 0']);
  });

  it.concurrent('keeps an agent out that left while it was blocked', async () => {
    const [stays, leaves] = [await startAgent(), await startAgent()];
    const source = await addSource(lines(stays.origin, leaves.origin), { authoritative: true });
    const { body: block } = await registry.post('/v1/blocks', { host: leaves.host }, asAdmin);
    await source.serve(lines(stays.origin));
    await registry.request('DELETE', `/v1/blocks/${block.id}`, asAdmin);
    expect(await agentsOn(registry, leaves)).toEqual([]);
  });

  it.concurrent('spares an agent that is respelled, or that another source lists', async () => {
    const [respelled, shared] = [await startAgent(), await startAgent()];
    await addSource(lines(shared.url(CARD_PATH)));
    const source = await addSource(lines(respelled.origin, shared.origin), { authoritative: true });
    const agents = [...(await agentsOn(registry, respelled)), ...(await agentsOn(registry, shared))];
    expect(agents).toHaveLength(2);

    await source.serve(lines(respelled.url(CARD_PATH)));
    for (const { id } of agents) expect(await registry.eventsOf(id)).toEqual(['agent.listed']);
  });

  /** Serves a list, and waits for the crawls of its new targets, but not for its removals. */
  async function serveUnsettled({ id, site }, handler) {
    site.routes['/list'] = handler;
    await registry.post(`/v1/sources/${id}/read`, {}, asAdmin);
    const { lastRead } = await eventually(async () => {
      const { body } = await registry.get(`/v1/sources/${id}`, asAdmin);
      expect(body.state).toBe('idle');
      return body;
    });
    await finished(registry, lastRead.importId);
  }
  const removeDeparted = () => registry.workers[0].app.get(RemoveDeparted).run();

  it.concurrent.each([
    ['keeps its agent if the retry finds it', (url) => redirect(301, url), ['agent.listed']],
    ['removes its agent if the retry finds none', () => reply(404), ['agent.listed', 'agent.removed']],
  ])('waits for a respelled target that cannot be read yet, and %s', async (_name, mended, events) => {
    const [site, alias] = [await startAgent(), await startSite({ '/card.json': reply(502) })];
    const source = await addSource(lines(site.origin), { authoritative: true });
    const [agent] = await agentsOn(registry, site);
    const target = alias.url('/card.json');
    await serveUnsettled(source, lines(target));
    await removeDeparted();
    expect(await registry.eventsOf(agent.id)).toEqual(['agent.listed']);

    alias.routes['/card.json'] = mended(site.url(CARD_PATH));
    await registry.sql('UPDATE known_target SET due_at = now() WHERE target = $1', [target]);
    await registry.api.app.get(Queues).wake('known_target');
    const unread = 'SELECT FROM known_target WHERE target = $1 AND requested';
    await eventually(async () => expect(await registry.sql(unread, [target])).toEqual([]));
    await removeDeparted();
    await settled(source.id);
    expect(await registry.eventsOf(agent.id)).toEqual(events);
  });

  it.concurrent('lets a dead target delay only the removals on its host, and those for a day', async () => {
    const [near, far] = [await startGateway(1), await startAgent()];
    const source = await addSource(lines(near.cardUrls[0], far.origin), { authoritative: true });
    const target = near.url('/dead.json');
    near.routes['/dead.json'] = reply(502);
    await serveUnsettled(source, lines(target));
    async function leftAfter(minutes) {
      const id = newId({ msecs: Date.now() - minutes * 60_000 });
      await registry.sql('UPDATE known_target SET id = $1 WHERE target = $2', [id, target]);
      await removeDeparted();
      return [(await namesOn(near)).length, (await namesOn(far)).length];
    }
    expect(await leftAfter(4)).toEqual([1, 0]);
    expect(await leftAfter(25 * 60)).toEqual([0, 0]);
  });
});

describe('a read that would remove too much', () => {
  async function sourceOfTwenty(serve = lines, settings = {}, path = '/list') {
    const gateway = await startGateway(20);
    const urls = gateway.cardUrls;
    const source = await addSource(serve(...urls), { authoritative: true, ...settings }, path);
    const confirm = (body = {}) => registry.post(`/v1/sources/${source.id}/confirm`, body, asAdmin);
    return { ...source, urls, confirm, left: async () => (await agentsOn(registry, gateway)).length };
  }
  /** Ends the body by closing the connection, so that nothing tells it from a whole one. */
  const unframed = (text) => (_request, response) =>
    response.socket.end(`HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n${text}`);

  it.concurrent('is held as often as it is repeated, until a healthy read clears it', async () => {
    const { urls, serve, left, confirm, site } = await sourceOfTwenty();
    const prose = lines('Down for maintenance.', 'We are back soon.', 'Thank you.', site.url('/status'));
    for (const [handler, wouldRemove] of [
      [prose, 20],
      [prose, 20],
      [unframed(`${urls[0]}\n`), 19],
      [unframed(urls.join('\n').slice(0, -5)), 1],
      [lines(...urls.map((url, n) => (n % 2 ? `${url} (owner: billing)` : url))), 10],
      [lines(...urls.slice(1), `${urls[0]} (owner: billing)`), 1],
    ]) {
      expect(await serve(handler)).toMatchObject({ outcome: 'held', wouldRemove });
    }
    expect((await serve(lines(...urls))).outcome).toBe('complete');
    expect((await confirm()).body).toMatchObject({ status: 409, code: 'source-not-held' });
    expect(await left()).toBe(20);
  });

  it.concurrent('removes its agents once it is confirmed, except those that are back', async () => {
    const { id, urls, serve, left, confirm, site } = await sourceOfTwenty();
    expect(await serve(lines(...urls.slice(5)))).toMatchObject({
      detail: 'The read would remove 5 of 20 agents.',
      leaving: urls.slice(0, 5),
    });
    expect((await registry.get(`/operator/sources/${id}`, asAdmin)).body).toContain(
      `/operator/sources/${id}/confirm`,
    );
    expect((await confirm({ atMost: 4 })).body).toMatchObject({ status: 409, code: 'source-changed' });

    site.routes['/list'] = lines(...urls.slice(4, 12));
    expect((await confirm()).body.lastRead).toMatchObject({
      outcome: 'complete',
      confirmedAt: expect.any(String),
    });
    expect(await settled(id)).toMatchObject({ outcome: 'held', wouldRemove: 8 });
    expect(await left()).toBe(16);

    site.routes['/list'] = reply(500);
    await confirm();
    await settled(id);
    expect(await left()).toBe(8);
  });

  it.concurrent('is held when small removals, read after read, come to half of the source', async () => {
    const { urls, serve, left } = await sourceOfTwenty();
    const outcomes = [];
    for (const gone of [2, 4, 6, 8, 10]) outcomes.push((await serve(lines(...urls.slice(gone)))).outcome);
    expect(outcomes).toEqual(['complete', 'complete', 'complete', 'complete', 'held']);
    expect(await left()).toBe(12);
  });

  it.concurrent('is measured in agents, not in targets', async () => {
    const [gateway, bare] = [await startGateway(3), await startSite()];
    const empty = Array.from({ length: 40 }, (_, n) => bare.url(`/${n}.json`));
    const { serve } = await addSource(lines(...gateway.cardUrls, ...empty), { authoritative: true });
    expect(await serve(lines(...empty))).toMatchObject({ outcome: 'held', wouldRemove: 3 });
    expect((await serve(lines(...gateway.cardUrls))).outcome).toBe('complete');
  });

  const entriesOf = (urls) =>
    urls.map((url, n) => ({ identifier: `urn:air:example.com:a:${n}`, type: CARD_TYPE, url }));
  it.concurrent.each([
    ['manifest', '/list', (...urls) => json({ entries: entriesOf(urls) })],
    ['ard', '/ard/agents', (...urls) => json({ items: entriesOf(urls) })],
    ['json', '/list', (...urls) => json(entriesOf(urls))],
    ['jsonl', '/list', (...urls) => lines(...entriesOf(urls).map((entry) => JSON.stringify(entry)))],
  ])('is held for a source of kind %s', async (kind, path, listing) => {
    const { urls, serve, left } = await sourceOfTwenty(listing, { kind }, path);
    expect(await serve(listing(...urls.slice(3)))).toMatchObject({ outcome: 'held', wouldRemove: 3 });
    expect(await serve(listing(...urls.slice(1), undefined))).toMatchObject({
      outcome: 'held',
      wouldRemove: 1,
    });
    expect(await left()).toBe(20);
  });
});

describe('a source that is served from a public address', () => {
  /** Tests reach no public address, so the download is played. The crawl that follows is real. */
  async function readFromOutside(list, trusted) {
    const { url, id, lease } = { url: 'https://list.test/', id: randomUUID(), lease: randomUUID() };
    await registry.sql(
      `INSERT INTO source (id, url, kind, options, lease, due_at, created_at)
       VALUES ($1, $2, 'list', '{}', $3, now() + interval '1 day', now())`,
      [id, url, lease],
    );
    const download = async () => ({
      ok: true,
      status: 200,
      zone: 'public',
      body: Readable.from([Buffer.from(list)]),
    });
    const egress = { visit: () => ({ download, close() {} }) };
    const reads = Object.assign(Object.create(registry.workers[0].app.get(SourceReads)), { egress });
    const options = { trusted, intervalSeconds: 86_400 };
    await reads.work(
      { id, lease, url, kind: 'list', options, viewer: ALL_SEEING },
      new AbortController().signal,
    );
    await settled(id);
  }

  it('leads inside only if it is trusted', async () => {
    const inside = await startAgent();
    await readFromOutside(inside.origin, false);
    expect(inside.requests).toEqual([]);
    await readFromOutside(inside.origin, true);
    expect(await agentsOn(registry, inside)).toHaveLength(1);
  });

  it('fails no check of an agent inside by naming it', async () => {
    const inside = await startAgent();
    const [agent] = (await registry.submit(inside.origin)).agents;
    await readFromOutside(
      [1, 2, 3]
        .map((n) => inside.url(`${CARD_PATH}?n=${n}`))
        .concat(agent.cardUrl)
        .join('\n'),
      false,
    );
    expect(await registry.agent(agent.id)).toEqual(agent);
  });
});

describe('/v1/sources', () => {
  it('keeps the agents of a source that drops them unless it is authoritative, and of one that is deleted', async () => {
    const gateway = await startGateway(2);
    const source = await addSource(lines(...gateway.cardUrls));
    await source.serve(lines(gateway.cardUrls[0]));
    expect((await registry.all('/v1/sources')).map(({ id }) => id)).toContain(source.id);
    expect((await registry.request('DELETE', `/v1/sources/${source.id}`, asAdmin)).status).toBe(204);
    expect((await registry.get(`/v1/sources/${source.id}`, asAdmin)).body.code).toBe('source-not-found');
    expect(await agentsOn(registry, gateway)).toHaveLength(2);
  });

  it('reads a source again by itself', async () => {
    const agent = await startAgent();
    const site = await startSite({ '/list': lines() });
    const { body } = await registry.post(
      '/v1/sources',
      { url: site.url('/list'), intervalSeconds: 1 },
      asAdmin,
    );
    await eventually(() => expect(site.requests.map(({ path }) => path)).toContain('/list'));
    site.routes['/list'] = lines(agent.origin);
    await eventually(async () => expect(await agentsOn(registry, agent)).toHaveLength(1));
    await registry.request('DELETE', `/v1/sources/${body.id}`, asAdmin);
  });

  it('refuses a caller without a key, a secret in the URL and a setting of another kind', async () => {
    const url = (await startSite()).url('/list');
    const codeOf = async (body, options = asAdmin) =>
      (await registry.post('/v1/sources', body, options)).body.code;
    expect(await codeOf({ url }, {})).toBe('key-missing');
    expect(await codeOf({ url: `${url}?token=abc` })).toBe('target-has-credential');
    expect(await codeOf({ url, urlField: 'card' })).toBe('source-invalid');
  });
});
