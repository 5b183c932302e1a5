import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { createRedis } from '../support/redis.js';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, stopSites } from '../support/site.js';
import { cleanUp, machineEnv, ROOT, run, start } from './support/processes.js';

const COMMAND = join(ROOT, 'bin/rollcall.js');
const AGENTS = 12;
const ONE_CHANGE_EACH = { types: Array(AGENTS).fill('agent.changed'), agents: AGENTS };

beforeAll(() => run(process.execPath, [COMMAND, '--version']));
afterAll(async () => {
  await cleanUp();
  await Promise.all([stopRegistries(), stopSites()]);
});

/** Lists agents, and then gives each a new card and an endpoint that keeps every probe waiting until `answer`. */
async function startChange(env = {}) {
  const registry = await startRegistry(env);
  const sites = await Promise.all(Array.from({ length: AGENTS }, () => startAgent()));
  await Promise.all(sites.map((site) => registry.submit(site.origin)));
  await registry.stopWorkers();

  const { promise: answering, resolve: answer } = Promise.withResolvers();
  const probed = new Set();
  for (const site of sites) {
    site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), { version: '2.0.0' }));
    site.routes['/a2a'] = (request, response) => {
      probed.add(site);
      return answering.then(() => endpoint()(request, response));
    };
  }
  return {
    registry,
    answer,
    makeDue: () => registry.sql('UPDATE check_state SET due_at = now()'),
    allAreUnderWay: () => eventually(() => expect(probed.size).toBe(AGENTS), { timeoutMs: 60_000 }),
    /** The events that followed the listings, once there have been this many checks in all. */
    async eventsAfterChecks(total = 2 * AGENTS) {
      const stats = async () => (await registry.get('/v1/stats')).body;
      await eventually(async () => expect((await stats()).checks.total).toBe(total), { timeoutMs: 60_000 });
      const events = (await registry.all('/v1/events')).slice(AGENTS);
      return {
        types: events.map(({ type }) => type),
        agents: new Set(events.map(({ agentId }) => agentId)).size,
      };
    },
  };
}

describe('no check is lost and no event doubled', () => {
  it.concurrent('when a worker is killed in the middle of its checks', async () => {
    const { registry, answer, makeDue, allAreUnderWay, eventsAfterChecks } = await startChange();
    await makeDue();
    const env = { ...machineEnv, ...registry.env };
    const doomed = start(process.execPath, [COMMAND, 'serve', '--role', 'worker'], { env });
    await allAreUnderWay();
    await doomed.kill('SIGKILL');
    answer();
    await Promise.all([registry.addWorker(), registry.addWorker()]);
    expect(await eventsAfterChecks()).toEqual(ONE_CHANGE_EACH);
  });

  it.concurrent('when Redis is emptied in the middle of them', async () => {
    const REDIS_URL = await createRedis();
    const { registry, answer, makeDue, allAreUnderWay, eventsAfterChecks } = await startChange({
      REDIS_URL,
    });
    await Promise.all([registry.addWorker(), registry.addWorker(), makeDue()]);
    await allAreUnderWay();
    const redis = new Redis(REDIS_URL);
    await redis.flushall().finally(() => redis.disconnect());
    answer();
    expect(await eventsAfterChecks()).toEqual(ONE_CHANGE_EACH);

    await makeDue();
    expect(await eventsAfterChecks(3 * AGENTS)).toEqual(ONE_CHANGE_EACH);
  });
});
