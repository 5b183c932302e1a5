import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { checkoutImage } from '../deployment/support/image.js';
import { cleanUp } from '../deployment/support/processes.js';
import { startTopology } from '../deployment/support/topology.js';
import { query } from '../support/database.js';
import { callSkill, callTool } from '../support/interfaces.js';
import { issueKey } from '../support/owner.js';
import { ADMIN_TOKEN, clientOf, eventually } from '../support/registry.js';
import { reply, startSite, stopSites } from '../support/site.js';
import { itHasRecovered } from './support/aftermath.js';
import { chanceFor, SEED } from './support/chance.js';
import { signalEach, treeOf } from './support/process-tree.js';
import { AS_ADMIN, PATIENTLY, SETTINGS, Traffic } from './support/traffic.js';
import { startWeb, TOPICS } from './support/web.js';

const WEBHOOK_SECRET = randomBytes(32).toString('base64');
/** Far longer than any answer should take, even on a slow machine. */
const HUNG_MS = 45_000;

let topology;
let web;
let traffic;
let receiver;
let key;
/** Every api and worker process that has ended, and so has said all that it will. */
const ended = [];

const apps = () => [...topology.apis, ...topology.workers];
const password = (store) => readFileSync(join(topology.secrets.mounts['/secrets'], store), 'utf8');
const redis = (...command) =>
  topology.redis.exec('redis-cli', '-p', `${topology.ports[6379]}`, '-a', password('redis'), ...command);

const hasStarted = (app) => app.process.printed(/"Started/, PATIENTLY.timeoutMs);

async function stop(app, signal) {
  traffic.replicas.delete(app.client);
  ended.push(app.process);
  return app.kill(signal);
}

async function restart(app, signal) {
  const status = await stop(app, signal);
  await app.start();
  await hasStarted(app);
  if (app.client) traffic.replicas.add((app.client = clientOf(app.url)));
  return status;
}

async function readinessLacks(missing) {
  for (const replica of traffic.replicas) {
    const status = missing.length > 0 ? 503 : 200;
    await eventually(
      async () => expect(await replica.get('/readyz')).toMatchObject({ status, body: { missing } }),
      PATIENTLY,
    );
  }
}

/** Waits until a new submission has gone all the way. */
async function workGoesOn() {
  const path = `/v1/submissions/${await traffic.submit()}?wait=60`;
  await eventually(
    async () => expect((await traffic.registry.get(path, AS_ADMIN)).body.state).toBe('done'),
    PATIENTLY,
  );
}

async function searchGoesOn(replica, token) {
  const search = { q: 'weather' };
  const found = { items: expect.arrayContaining([expect.objectContaining({ name: expect.any(String) })]) };
  expect((await replica.get('/v1/search?q=weather', { token })).body).toMatchObject(found);
  const { task } = (await callSkill(replica, 'find-agents', search, { token })).body.result;
  expect(task.artifacts[0].parts.find((part) => 'data' in part).data).toMatchObject(found);
  expect(JSON.stringify((await callTool(replica, 'find_agents', search, { token })).body)).toContain('Desk ');
}

async function writesAreRefused(replica) {
  const writes = {
    '/v1/submissions': { target: web.agents[0].cardUrl },
    '/v1/imports': { targets: [web.agents[0].cardUrl] },
    '/v1/keys': { name: 'refused', scopes: ['read'] },
  };
  for (const [path, body] of Object.entries(writes)) {
    const { status, headers, body: problem } = await replica.post(path, body, AS_ADMIN);
    expect([path, status, problem.code, headers.has('retry-after')]).toEqual([
      path,
      503,
      'database-unavailable',
      true,
    ]);
  }
}

async function servesFromMemory(replica) {
  await writesAreRefused(replica);
  for (const token of [undefined, key]) await searchGoesOn(replica, token);
  expect(await replica.get('/readyz')).toMatchObject({ status: 503, body: { missing: ['postgres'] } });
  expect((await replica.get('/healthz')).status).toBe(200);
  expect((await replica.get('/metrics')).body).toContain('rollcall_database_up 0');
}

async function withPostgresAway(leave, comeBack) {
  traffic.mayRefuse = true;
  await leave();
  const answered = Promise.all([...traffic.replicas].map(servesFromMemory)).then(() => 'answered');
  const outcome = await Promise.race([answered, sleep(HUNG_MS, 'hung', { ref: false })]).finally(comeBack);
  expect(outcome).toBe('answered');
  await readinessLacks([]);
  traffic.mayRefuse = false;
}

async function withRedisAway(signal) {
  await topology.redis.kill(signal);
  try {
    await readinessLacks(['redis']);
    const id = await traffic.submit();
    for (const replica of traffic.replicas) {
      await searchGoesOn(replica, key);
      expect((await replica.get('/v1/agents')).status).toBe(200);
      expect((await replica.get(`/v1/submissions/${id}`)).status).toBe(200);
    }
  } finally {
    await topology.redis.start();
  }
  await readinessLacks([]);
}

/** As when its container is killed. */
function crashPostgres() {
  signalEach(treeOf(topology.postgres.pid), 'SIGKILL');
  return topology.postgres.kill('SIGKILL');
}

async function deferredChecks() {
  const { body } = await traffic.registry.get('/metrics');
  return Number(/outcome="deferred"} (\d+)/.exec(body)[1]);
}

const FAULTS = {
  'kill -9 of one api': () => restart(topology.apis[0], 'SIGKILL'),
  'kill -9 of the other api': () => restart(topology.apis[1], 'SIGKILL'),
  'kill -9 of one worker': () => restart(topology.workers[0], 'SIGKILL'),
  'kill -9 of both workers': () => Promise.all(topology.workers.map((worker) => restart(worker, 'SIGKILL'))),
  'kill -9 of Postgres': () => withPostgresAway(crashPostgres, topology.postgres.start),
  'a restart of Postgres': () =>
    withPostgresAway(() => topology.postgres.kill('SIGINT'), topology.postgres.start),
  'a Postgres that stops answering'() {
    const signalAll = (signal) => () => signalEach(treeOf(topology.postgres.pid), signal);
    return withPostgresAway(signalAll('SIGSTOP'), signalAll('SIGCONT'));
  },
  'kill -9 of Redis': () => withRedisAway('SIGKILL'),
  'a stop of Redis': () => withRedisAway('SIGTERM'),
  'an emptied Redis': async () => expect(await redis('flushall')).toBe('OK\n'),
  async "a cut in the crawler's network"() {
    const [before, from] = [await deferredChecks(), Date.now()];
    const { total } = (await traffic.registry.get('/v1/agents')).body;
    await web.cut();
    try {
      // As many failures as would mark every agent down.
      await eventually(
        async () => expect(await deferredChecks()).toBeGreaterThan(before + 3 * total),
        PATIENTLY,
      );
    } finally {
      await web.restore();
      traffic.cut = { from, to: Date.now() };
    }
  },
  async 'SIGTERM to each api and worker in turn'() {
    for (const app of apps()) expect(await restart(app, 'SIGTERM')).toBe(0);
  },
};

beforeAll(async () => {
  web = await startWeb();
  receiver = await startSite({ '/hook': reply(204) });
  const settings = { ...SETTINGS, ROLLCALL_READS_PER_MINUTE: '1000000' };
  topology = await startTopology(await checkoutImage(), { apis: 2, workers: 2, settings });
  await Promise.all(apps().map(hasStarted));
  traffic = new Traffic(
    web,
    topology.apis.map((api) => (api.client = clientOf(api.url))),
  );
  ({ key } = await issueKey(traffic.registry, ['read']));
  const webhook = { url: receiver.url('/hook'), secret: `whsec_${WEBHOOK_SECRET}`, confirmed: true };
  await traffic.registry.post('/v1/webhooks', webhook, AS_ADMIN);
  await traffic.start();
}, 300_000);

afterAll(async () => {
  await traffic?.stop();
  await topology?.stop();
  await Promise.all([cleanUp(), stopSites()]);
});

describe(`two apis and two workers, during an import and under search load (seed ${SEED})`, () => {
  it.each(chanceFor('order').shuffle(Object.keys(FAULTS)))('recover unaided from %s', async (fault) => {
    await traffic.stir();
    await FAULTS[fault]();
    const exited = apps().filter((app) => treeOf(app.process.pid).length === 0);
    expect(exited.map((app) => app.process.output).join()).toBe('');
    await workGoesOn();
  });
});

describe('afterwards, the registry', () => {
  beforeAll(() => traffic.stop());

  itHasRecovered(() => traffic);

  it('gives the same results on both replicas', async () => {
    async function resultsOn(replica, q) {
      const { items, total, facets } = await replica.search({ q, facets: true, limit: 100 });
      return { total, facets, items: items.map(({ id, score }) => `${id} ${score}`) };
    }
    const [one, other] = traffic.replicas;
    for (const q of [...TOPICS, 'desk 12', 'track a parcel', '']) {
      expect(await resultsOn(other, q)).toEqual(await resultsOn(one, q));
    }
  });

  it('has delivered every event to a webhook, in order', async () => {
    const ids = (await traffic.registry.all('/v1/events')).map(({ id }) => id);
    const delivered = () => [...new Set(receiver.requests.map(({ body }) => JSON.parse(body).data.id))];
    await eventually(() => expect(delivered()).toEqual(ids), PATIENTLY);
  });

  it('stops a worker without leaving its work leased', async () => {
    await traffic.stir();
    expect(await Promise.all(topology.workers.map((worker) => stop(worker, 'SIGTERM')))).toEqual([0, 0]);
    for (const table of ['check_state', 'import_crawl']) {
      const leased = `SELECT id FROM ${table} WHERE lease IS NOT NULL AND leased_until > now()`;
      expect(await query(topology.postgres.url, leased)).toEqual([]);
    }
  });

  it('stops cleanly while Postgres and Redis are away', async () => {
    const [worker] = topology.workers;
    await worker.start();
    await hasStarted(worker);
    await workGoesOn();
    await Promise.all([topology.postgres.kill('SIGINT'), topology.redis.kill('SIGTERM')]);
    await readinessLacks(['postgres', 'redis']);
    expect(await Promise.all([worker, ...topology.apis].map((app) => stop(app, 'SIGTERM')))).toEqual([
      0, 0, 0,
    ]);
  });

  it('took no outage for a fault of its own', () => {
    const lines = ended.flatMap(({ output }) => output.split('\n'));
    expect(lines.filter((line) => /A crawl failed|"context":"Request"/.test(line))).toEqual([]);
  });

  it('has logged one JSON object a line, and no secret', () => {
    const log = ended.map(({ output }) => output).join('');
    const lines = log.trimEnd().split('\n');
    expect(lines.filter((line) => !line.startsWith('{'))).toEqual([]);
    for (const line of lines) {
      expect(JSON.parse(line)).toMatchObject({ level: expect.any(String), timestamp: expect.any(Number) });
    }
    expect(log).toContain('Redis cannot be reached');
    const secrets = [ADMIN_TOKEN, key, WEBHOOK_SECRET, password('postgres'), password('redis')];
    expect(secrets.filter((secret) => log.includes(secret))).toEqual([]);
  });
});
