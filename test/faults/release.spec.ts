import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { freePort } from '../../apps/cli/src/service/port.js';
import { cleanUp, machineEnv, ROOT, run, scratchFolder, start } from '../deployment/support/processes.js';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { claimHost, issueKey, PROOF_PATH } from '../support/owner.js';
import { clientOf, eventually } from '../support/registry.js';
import { CARD_PATH, reply, startSite, stopSites } from '../support/site.js';
import { toyModel, writeModel } from '../support/toy-model.js';
import { queryFolder } from './support/data-folder.js';
import { checkOutRelease, HAS_RELEASE } from './support/release.js';
import { AS_ADMIN, PATIENTLY, SETTINGS } from './support/traffic.js';

/** More than an import crawls on one host at a time. */
const IMPORTED = 100;
const CROWD = 6;

let env;
let release;
let registry;

let before;
const sites = {};
const made = {};
const received = [];

const sql = (text) => queryFolder(env.ROLLCALL_DATA_DIR, text);
const soon = (check) => eventually(check, PATIENTLY);
const read = async (path) => bodyOf(await registry.get(path, AS_ADMIN));
const create = async (path, body = {}, as = AS_ADMIN) => bodyOf(await registry.post(path, body, as));

function bodyOf({ status, body }) {
  if (status >= 300) throw new Error(`Status ${status}: ${JSON.stringify(body)}`);
  return body;
}

async function npmStart(cwd, settings = {}) {
  const npm = start('npm', ['start'], { cwd, env: { ...env, ...settings } });
  await npm.printed(/running at/, PATIENTLY.timeoutMs);
  return npm;
}

function publish(version) {
  sites.owned.routes[CARD_PATH] = serveCard(card03(sites.owned.url('/a2a'), { version }));
  return create(`/v1/agents/${made.agent.id}/refresh?wait=25`);
}

function receive({ headers, body }, response) {
  const webhook = new Webhook(made.webhook?.secret ?? 'whsec_AAAA');
  const challenge = headers['webhook-challenge'];
  if (challenge)
    response.setHeader('webhook-challenge-response', webhook.endpointVerificationResponse(challenge));
  else received.push(webhook.verify(body, headers).data);
  response.writeHead(204).end();
}

async function listAgents() {
  made.submission = await registry.submit(sites.owned.origin);
  [made.agent] = made.submission.agents;
  // No request can make a day pass, and only then does the release store a span of uptime.
  await sql(`UPDATE check_state SET standing = jsonb_set(standing::jsonb, '{history,open,from}',
    to_jsonb((standing #>> '{history,open,from}')::bigint - 86400000))::json`);
  await publish('1.1.0');

  sites.list.routes['/agents.txt'] = reply(200, sites.listed.map(({ origin }) => origin).join('\n'));
  made.source = await create('/v1/sources', { url: sites.list.url('/agents.txt'), authoritative: true });
  await registry.submit(sites.blocked.origin);
  await create('/v1/blocks', { host: sites.blocked.host, reason: 'Spam' });
  await soon(async () => expect(await registry.all('/v1/agents')).toHaveLength(1 + sites.listed.length));
  await create('/v1/submissions?wait=25', { target: sites.unkeyed.origin }, {});
}

async function grantAccess() {
  made.key = await issueKey(registry, ['imports']);
  made.owner = await claimHost(registry, sites.owned);
  const asOwner = { token: made.owner.key };
  await create('/v1/robots', { robots: 'ignore' }, asOwner);
  await create('/v1/test-messages', { agentId: made.agent.id, text: 'Where is parcel 1?' }, asOwner);
  made.pending = await create('/v1/claims', { host: sites.list.origin });
  made.webhook = await create('/v1/webhooks', { url: sites.list.url('/hook'), host: sites.owned.host });
  const unused = { url: sites.list.url('/unused'), host: 'unused.example', confirmed: true };
  made.keysWebhook = await create('/v1/webhooks', unused, {
    token: (await issueKey(registry, ['webhooks'])).key,
  });
  await soon(async () => {
    expect((await read(`/v1/webhooks/${made.webhook.id}`)).state).toBe('active');
    expect((await read('/v1/test-messages')).items[0].result).not.toBeNull();
    // The result brings a check forward, which must not fall into the outage that follows.
    expect(await sql("SELECT FROM check_state WHERE due_at < now() + interval '10 minutes'")).toEqual([]);
  });
}

/** Every host stops answering, which the registry takes for an outage of its own network. */
async function loseTheNetwork() {
  const all = [sites.owned, sites.unkeyed, ...sites.listed];
  await Promise.all(all.map((site) => site.stop()));
  const [{ id }] = await registry.all(`/v1/agents?host=${sites.listed[0].host}`);
  await create(`/v1/agents/${id}/refresh`);
  await soon(async () => expect(await sql('SELECT FROM outage')).toHaveLength(1));
  await Promise.all(all.map((site) => site.resume()));
}

/** The slow host's budget holds up both the checks of its agents and the rest of the import. */
async function beginImport() {
  const paths = Array.from({ length: IMPORTED }, (_, index) => `/${index}/card.json`);
  for (const path of paths.slice(0, CROWD)) {
    const url = `${path}/a2a`;
    sites.slow.routes[path] = serveCard(
      card03(sites.slow.url(url), { name: path, description: path, skills: [] }),
    );
    sites.slow.routes[url] = endpoint();
  }
  await Promise.all(paths.slice(0, CROWD).map((path) => registry.submit(sites.slow.url(path))));
  await soon(async () =>
    expect(await registry.all(`/v1/agents?host=${sites.slow.host}`)).toHaveLength(CROWD),
  );
  made.import = await create('/v1/imports', {
    targets: [sites.listed[1].origin, ...paths.map(sites.slow.url)],
  });
}

/** What callers see of everything that no work in hand will change. */
async function view() {
  const agent = `/v1/agents/${made.agent.id}`;
  const lists = ['/v1/keys', '/v1/blocks', '/v1/sources', '/v1/webhooks', '/v1/test-messages', '/v1/audit'];
  const paths = [agent, ...['card', 'versions', 'versions/1'].map((part) => `${agent}/${part}`), ...lists];
  return {
    ...Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await read(path)]))),
    checks: (await read(`${agent}/checks`)).items,
    owner: await read(`/v1/claims/${made.owner.id}`),
    agents: (await registry.all('/v1/agents')).map(({ id, name, cardUrl, skills }) => ({
      id,
      name,
      cardUrl,
      skills,
    })),
  };
}

/** Fills the release's tables through its API, and stops it with work in hand. */
async function useRelease() {
  const policy = join(scratchFolder(), 'policy.yaml');
  const rule = { prefix: sites.slow.origin, requestsPerSecond: 4, checkIntervalSeconds: 1 };
  writeFileSync(policy, JSON.stringify({ rules: [rule] }));
  const npm = await npmStart(release, { ROLLCALL_POLICY_FILE: policy });

  await listAgents();
  await grantAccess();
  await loseTheNetwork();
  await beginImport();
  const message = { role: 'user', parts: [{ kind: 'text', text: 'parcel' }] };
  await create('/a2a', { jsonrpc: '2.0', id: 1, method: 'message/send', params: { message } });

  await soon(async () => {
    await read('/v1/stats/overview');
    const emptyTables = [];
    for (const { tablename } of await sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"))
      if ((await sql(`SELECT FROM ${tablename} LIMIT 1`)).length === 0) emptyTables.push(tablename);
    expect(emptyTables).toEqual([]);
    expect((await registry.search({ q: 'package' })).items).not.toEqual([]);
  });
  before = {
    view: await view(),
    events: await registry.all('/v1/events'),
    cursor: (await read('/v1/events?cursor=latest')).nextCursor,
    openapi: await read('/openapi.json'),
  };
  await npm.interrupt();
}

(HAS_RELEASE ? describe : describe.skip)('a data folder whose every table the last release filled', () => {
  beforeAll(async () => {
    release = await checkOutRelease();
    Object.assign(sites, {
      owned: await startAgent(),
      unkeyed: await startAgent({ name: 'Stranger' }),
      blocked: await startAgent(),
      listed: await Promise.all([1, 2, 3, 4, 5].map((n) => startAgent({ name: `Courier ${n}` }))),
      list: await startSite({ '/hook': receive }),
      slow: await startSite(),
    });
    env = {
      ...machineEnv,
      ...SETTINGS,
      PORT: `${await freePort()}`,
      ROLLCALL_DATA_DIR: join(scratchFolder(), 'data'),
      ROLLCALL_CHECK_INTERVAL_SECONDS: '3600',
      ROLLCALL_EMBEDDING_MODEL: writeModel(scratchFolder(), toyModel([['parcel', 'package']])),
    };
    registry = clientOf(`http://127.0.0.1:${env.PORT}`);
    await useRelease();
    await npmStart(ROOT);
  }, 400_000);

  afterAll(() => Promise.all([cleanUp(), stopSites()]));

  it('shows every agent, version, check, key, claim, block, source and webhook as it did', async () => {
    expect(await view()).toMatchObject(before.view);
  });

  it('has the same events, and the report of a submission', async () => {
    const events = before.events.map(({ type, agentId, at }) => ({ type, agentId, at }));
    expect((await registry.all('/v1/events')).slice(0, events.length)).toMatchObject(events);
    expect(await read(`/v1/submissions/${made.submission.id}`)).toMatchObject({
      fetches: made.submission.fetches,
      agents: [{ id: made.agent.id }],
    });
  });

  it('honours its keys and its block', async () => {
    const statusOf = async (path, { key }) => (await registry.get(path, { token: key })).status;
    expect(await statusOf('/v1/imports', made.key)).toBe(200);
    expect(await statusOf('/v1/keys', made.key)).toBe(403);
    expect((await registry.get('/v1/robots', { token: made.owner.key })).body.robots).toBe('ignore');
    await registry.submit(sites.blocked.origin);
    expect(await registry.all(`/v1/agents?host=${sites.blocked.host}`)).toEqual([]);
  });

  it("lets only the operator's earlier work see what is hidden later", async () => {
    const viewersOf = async (rows) =>
      (await sql(`SELECT DISTINCT viewer::text FROM ${rows}`)).map(({ viewer }) => viewer);
    const operators = [
      'source',
      'import',
      `webhook WHERE id = '${made.webhook.id}'`,
      `known_target WHERE starts_with(target, '${sites.owned.origin}')`,
    ];
    const others = [
      `webhook WHERE id = '${made.keysWebhook.id}'`,
      'known_target WHERE NOT keyed',
      'submission WHERE unkeyed',
    ];
    for (const rows of operators)
      expect([rows, await viewersOf(rows)]).toEqual([rows, ['{everyone,admins}']]);
    for (const rows of others) expect([rows, await viewersOf(rows)]).toEqual([rows, ['{everyone}']]);
  });

  it('finds an agent by meaning', () =>
    soon(async () => {
      const { items } = await registry.search({ q: 'package', host: sites.owned.host });
      expect(items).toMatchObject([{ id: made.agent.id }]);
    }));

  it('tells a follower and a webhook of the next change, from where they were', async () => {
    await publish('2.0.0');
    const change = { type: 'agent.changed', agentId: made.agent.id };
    const { items } = await read(`/v1/events?cursor=${before.cursor}&limit=100`);
    expect(items.filter(({ agentId }) => agentId === made.agent.id)).toMatchObject([change]);
    await soon(async () => expect(received.at(-1)).toMatchObject(change));
    expect(await registry.all(`/v1/agents/${made.agent.id}/versions`)).toHaveLength(3);
  });

  it('verifies the pending claim unasked', async () => {
    sites.list.routes[PROOF_PATH] = reply(200, made.pending.proof.token);
    await soon(async () => expect((await read(`/v1/claims/${made.pending.id}`)).state).toBe('verified'));
  });

  it("removes an agent that leaves its source's list", async () => {
    const [leaver, ...others] = sites.listed.toReversed();
    sites.list.routes['/agents.txt'] = reply(200, others.map(({ origin }) => origin).join('\n'));
    await create(`/v1/sources/${made.source.id}/read`);
    await soon(async () => expect(await registry.all(`/v1/agents?host=${leaver.host}`)).toEqual([]));
  });

  it('finishes the import', () =>
    soon(async () => {
      const total = IMPORTED + 1;
      expect(await read(`/v1/imports/${made.import.id}`)).toMatchObject({
        state: 'done',
        total,
        finished: total,
        listed: CROWD + 1,
      });
    }));

  it('keeps every route and parameter', async () => {
    const inputsOf = ({ paths }) =>
      Object.entries(paths).flatMap(([path, methods]) =>
        Object.entries(methods).flatMap(([method, { parameters = [] }]) =>
          [{ name: '' }, ...parameters].map(({ name }) => `${method} ${path} ${name}`),
        ),
      );
    const kept = inputsOf(await read('/openapi.json'));
    expect(inputsOf(before.openapi).filter((input) => !kept.includes(input))).toEqual([]);
  });

  it.each([
    ['a2a', 'sh', /Parcel Tracker/],
    ['ard', 'sh', /Parcel Tracker/],
    ['mcp', 'sh', /Parcel Tracker/],
    ['mcp', 'js', /Parcel Tracker http/],
    ['search', 'sh', /"items"/],
  ])("runs the examples of the release's %s guide in %s", async (guide, language, expected) => {
    const text = readFileSync(join(release, `docs/${guide}.md`), 'utf8');
    const blocks = [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))];
    const code = blocks
      .map(([, block]) => block)
      .join('\n')
      .replaceAll(/(127\.0\.0\.1|localhost):3000/g, `127.0.0.1:${env.PORT}`)
      .replaceAll('say hello', 'parcel')
      .replaceAll('curl ', 'curl --fail ');
    const [program, ...flags] =
      language === 'sh' ? ['bash', '-ec'] : [process.execPath, '--input-type=module', '-e'];
    expect((await run(program, [...flags, code], { cwd: ROOT })).stdout).toMatch(expected);
  });
});
