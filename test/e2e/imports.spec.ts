import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { Imports } from '@app/intake';
import { startAgent } from '../support/agent.js';
import { agentsOn, asAdmin, finished, runImport, startGateway, startImport } from '../support/crawling.js';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, reply, startSite, stopSites } from '../support/site.js';

let registry;
beforeAll(async () => {
  registry = await startRegistry();
});
afterAll(() => Promise.all([stopRegistries(), stopSites()]));

const countOf = async (table) => (await registry.sql(`SELECT count(*)::int FROM ${table}`))[0].count;
const cardUrls = (site, count) => Array.from({ length: count }, (_, n) => site.url(`/${n}.json`));

describe('an import', () => {
  it('counts distinct targets and agents, numbers bad lines, and leaves no reports', async () => {
    const [agent, bare] = [await startAgent(), await startSite()];
    const targets = [
      agent.origin,
      `${agent.origin}/`,
      'ftp://example.com',
      agent.url(CARD_PATH),
      bare.origin,
    ];
    const csv = `rank;url\r\n${targets.map((target, n) => `${n + 1};${target}\r\n`).join('')}`;
    const done = await runImport(registry, csv);
    expect(done).toMatchObject({
      total: 3,
      finished: 3,
      listed: 1,
      rejected: [{ line: 4, reason: 'Only http and https URLs can be read.' }],
      rejectedTotal: 1,
    });
    expect(await registry.all('/v1/imports')).toEqual([done]);
    for (const table of ['submission', 'import_target', 'import_crawl', 'import_agent']) {
      expect(await countOf(table)).toBe(0);
    }
  });

  it('shows the first thousand bad lines and counts the rest', async () => {
    const done = await startImport(registry, { targets: Array.from({ length: 1500 }, () => 'no good') });
    expect(done).toMatchObject({ state: 'done', total: 0, rejectedTotal: 1500 });
    expect(done.rejected).toHaveLength(1000);
  });

  it('needs a key, and keeps nothing of a list that it refuses', async () => {
    const site = await startSite();
    expect((await registry.post('/v1/imports', site.origin)).status).toBe(401);
    const cutShort = JSON.stringify({ targets: cardUrls(site, 6000) }).slice(0, -1);
    for (const list of ['', '{"target": "x"}', cutShort, '\0'.repeat(4_000_000)]) {
      expect((await registry.post('/v1/imports', list, asAdmin)).body.code).toMatch(/^list-/);
    }
    expect(await countOf('import_target')).toBe(0);
    expect(site.requests).toEqual([]);
  });

  it.each([
    ['plain', Buffer.from],
    ['gzipped', (list) => gzipSync(list, { level: 0 })],
  ])('leaves the connection usable after refusing a %s list early', async (_form, pack) => {
    const list = pack(`<html>\n${'a line\n'.repeat(100_000)}`);
    const head = (line, more) => `${line} HTTP/1.1\r\nhost: localhost\r\n${more}\r\n\r\n`;
    const { hostname, port } = new URL(registry.url);
    const socket = connect(port, hostname);
    socket.write(
      head('POST /v1/imports', `authorization: Bearer ${asAdmin.token}\r\ncontent-length: ${list.length}`),
    );
    socket.write(list);
    socket.write(head('GET /healthz', 'connection: close'));
    expect((await text(socket)).match(/HTTP\/1.1 \d+/g)).toEqual(['HTTP/1.1 400', 'HTTP/1.1 200']);
  });

  it('is refused whole when it has more distinct targets than the limit', async () => {
    const site = await startSite();
    const limit = jest.replaceProperty(registry.api.app.get(Imports), 'maxTargets', 2);
    const before = await countOf('import');
    const { status, body } = await registry.post('/v1/imports', cardUrls(site, 20_000).join('\n'), asAdmin);
    expect([status, body.detail]).toEqual([413, 'The list has more than 2 targets.']);
    expect([await countOf('import'), await countOf('import_target')]).toEqual([before, 0]);
    expect(site.requests).toEqual([]);

    const twice = [...cardUrls(site, 2), ...cardUrls(site, 2)];
    expect(await runImport(registry, twice.join('\n'))).toMatchObject({ total: 2 });
    limit.restore();
  });

  it('lets other hosts, a second import and a submission pass a host with many slow targets', async () => {
    const slow = await startSite({ '/robots.txt': reply(404), '*': () => {} });
    const [inFirst, inSecond, submitted] = [await startAgent(), await startAgent(), await startAgent()];
    const first = await startImport(registry, { targets: [...cardUrls(slow, 3000), inFirst.origin] });
    expect(await runImport(registry, inSecond.origin)).toMatchObject({ listed: 1 });
    expect((await registry.submit(submitted.origin)).agents).toHaveLength(1);
    await eventually(async () => {
      const { body } = await registry.get(`/v1/imports/${first.id}`, asAdmin);
      expect(body).toMatchObject({ state: 'running', total: 3001, listed: 1 });
    });
    expect(await countOf('import_crawl')).toBe(8);

    expect((await registry.request('DELETE', `/v1/imports/${first.id}`, asAdmin)).status).toBe(204);
    expect((await countOf('import_target')) + (await countOf('import_crawl'))).toBe(0);
    await slow.stop();
  });

  it('comes back to a site that asks for a pause', async () => {
    const site = await startAgent();
    const serve = site.routes[CARD_PATH];
    site.routes[CARD_PATH] = (request, response) => {
      site.routes[CARD_PATH] = serve;
      reply(429, '', { 'retry-after': '1' })(request, response);
    };
    expect(await runImport(registry, site.url(CARD_PATH))).toMatchObject({ finished: 1, listed: 1 });
  });
});

describe('300 agents behind one gateway', () => {
  it('are listed within its budget by one import, across a restart, and stay fresh', async () => {
    const env = { ROLLCALL_HOST_REQUESTS_PER_SECOND: '200' };
    const before = await startRegistry(env);
    const gateway = await startGateway(300);
    const { id } = await startImport(before, { targets: gateway.cardUrls });
    await eventually(() => expect(gateway.requests.length).toBeGreaterThan(50));
    await before.stop();

    const after = await startRegistry(before.env, { workers: 2 });
    expect(await finished(after, id, 80_000)).toMatchObject({ total: 300, finished: 300, listed: 300 });
    const seconds = (gateway.requests.at(-1).at - gateway.requests[0].at) / 1000;
    expect(gateway.requests.length).toBeLessThanOrEqual(10 + 200 * seconds);

    const since = new Date().toISOString();
    await after.sql('UPDATE check_state SET due_at = now()');
    const isFresh = ({ health }) => health.status === 'live' && health.checkedAt > since;
    await eventually(async () => expect((await agentsOn(after, gateway)).filter(isFresh)).toHaveLength(300), {
      timeoutMs: 40_000,
    });
  }, 120_000);
});
