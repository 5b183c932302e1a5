import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { HOUR_MS, MINUTE_MS } from '@app/base';
import { readSettings } from '@app/config';
import { Database, sql } from '@app/database';
import { createDatabase } from '../../../test/support/database.js';
import { eventually, queueUrl } from '../../../test/support/registry.js';
import { startRelay } from '../../../test/support/relay.js';
import { BacklogRunner } from './backlog-runner.js';
import { Dispatcher } from './dispatcher.js';
import { Queues } from './queues.js';

let settings, database, workers, done;

beforeEach(async () => {
  settings = readSettings({ DATABASE_URL: await createDatabase(), REDIS_URL: await queueUrl() });
  database = new Database(settings);
  [workers, done] = [[], []];
  await database.execute(sql`
    CREATE TABLE item (id uuid DEFAULT gen_random_uuid(), n int, due_at timestamptz, lease uuid, leased_until timestamptz)`);
});

afterEach(async () => {
  jest.restoreAllMocks();
  await Promise.all(workers.map((worker) => worker.stop()));
  await database.onApplicationShutdown();
});

const addItems = (count) =>
  database.execute(
    sql`INSERT INTO item (n, due_at) SELECT n, now() - n * interval '1 ms' FROM generate_series(1, ${count}::int) n`,
  );

const leased = () => database.query(sql`SELECT n FROM item WHERE leased_until > now()`);

function startWorker(
  before = () => undefined,
  { maxInFlight = 100, others = [], chores = [], reaching = settings } = {},
) {
  const queues = new Queues(reaching);
  const backlog = {
    table: 'item',
    columns: sql`n`,
    batchSize: 10,
    maxInFlight,
    async work({ id, lease, n }, signal) {
      await before(n, signal);
      if (await database.execute(sql`DELETE FROM item WHERE id = ${id} AND lease = ${lease}`)) done.push(n);
    },
  };
  const dispatcher = new Dispatcher([...others, backlog], database, queues, chores);
  dispatcher.start();
  workers.push({ stop: () => dispatcher.stop().then(() => queues.onApplicationShutdown()) });
  return queues;
}

async function hang(signal) {
  await once(signal, 'abort');
  signal.throwIfAborted();
}

describe('working through a backlog', () => {
  it('starts each item once, however many workers share it', async () => {
    await addItems(300);
    const started = [];
    for (const _ of [1, 2, 3]) startWorker((n) => started.push(n));
    await eventually(() => expect(done).toHaveLength(300));
    expect(started).toHaveLength(300);
  });

  it('leaves alone what is not due yet', async () => {
    await database.execute(
      sql`INSERT INTO item (n, due_at) VALUES (1, now()), (2, now() + interval '1 hour'), (3, NULL)`,
    );
    startWorker();
    await eventually(() => expect(done).toEqual([1]));
    expect(await leased()).toEqual([]);
  });

  it('goes on past items that hang, and hands them back when it stops', async () => {
    await addItems(200);
    startWorker((n, signal) => n % 10 === 0 && hang(signal));
    await eventually(() => expect(done).toHaveLength(180));

    await workers.pop().stop();
    expect(await leased()).toEqual([]);
    startWorker();
    await eventually(() => expect(done).toHaveLength(200));
  });

  it('never has more under way than its limit', async () => {
    await addItems(100);
    let [running, most] = [0, 0];
    const work = async () => {
      most = Math.max(most, (running += 1));
      await database.query(sql`SELECT pg_sleep(0.01)`);
      running -= 1;
    };
    startWorker(work, { maxInFlight: 15 });
    await eventually(() => expect(done).toHaveLength(100));
    expect(most).toBeLessThanOrEqual(15);
  });

  it('is not held up by another backlog that is full of items that hang', async () => {
    await addItems(500);
    await database.execute(sql`CREATE TABLE other AS SELECT * FROM item`);
    const stuck = {
      table: 'other',
      columns: sql`n`,
      batchSize: 1,
      maxInFlight: 400,
      work: (_, signal) => hang(signal),
    };
    startWorker(undefined, { others: [stuck] });
    await eventually(() => expect(done).toHaveLength(500));
  });

  it("takes over a dead worker's items when their lease runs out, and not before", async () => {
    await addItems(2);
    await database.execute(
      sql`UPDATE item SET lease = gen_random_uuid(), leased_until = now() + (n - 1) * interval '1 hour'`,
    );
    startWorker();
    await eventually(() => expect(done).toEqual([1]));
    expect(await leased()).toEqual([{ n: 2 }]);
  });
});

describe('chores', () => {
  const chore = (name, everyMs, run = async () => done.push(name)) => ({ name, everyMs, run });
  const startChores = (...chores) => startWorker(undefined, { chores });
  const scheduled = async (queues) =>
    (await queues.queue.getJobSchedulers()).map(({ key, every }) => [key, every]);

  it('runs a new chore at once, and keeps the time of one that another worker scheduled', async () => {
    startChores(chore('hourly', HOUR_MS));
    await eventually(() => expect(done).toEqual(['hourly']));
    await workers.pop().stop();
    startChores(chore('hourly', HOUR_MS), chore('new', HOUR_MS));
    await eventually(() => expect(done).toEqual(['hourly', 'new']));
  });

  it('repeats a chore, even one that fails', async () => {
    jest.spyOn(Logger.prototype, 'error').mockImplementation(() => undefined);
    startChores(chore('failing', 100, async () => Promise.reject(new Error(`run ${done.push('failing')}`))));
    await eventually(() => expect(done.length).toBeGreaterThan(2));
  });

  it('runs a chore ahead of its time when it is woken', async () => {
    const queues = startChores(chore('hourly', HOUR_MS));
    await eventually(() => expect(done).toHaveLength(1));
    await queues.wake('hourly');
    await eventually(() => expect(done).toHaveLength(2));
  });

  it("replaces an earlier release's schedules", async () => {
    startChores(chore('dropped', HOUR_MS), chore('changed', HOUR_MS));
    await eventually(() => expect(done).toHaveLength(2));
    await workers.pop().stop();
    const queues = startChores(chore('changed', 2 * HOUR_MS));
    await eventually(async () => expect(await scheduled(queues)).toEqual([['changed', 2 * HOUR_MS]]));
  });

  it('brings the schedules back within a minute after the queue was emptied', async () => {
    const queues = startChores(chore('hourly', HOUR_MS));
    await eventually(() => expect(done).toHaveLength(1));
    await (queues.redis?.flushdb() ?? queues.queue.obliterate({ force: true }));
    expect(await scheduled(queues)).toEqual([]);
    const now = performance.now.bind(performance);
    jest.spyOn(performance, 'now').mockImplementation(() => now() + MINUTE_MS);
    await eventually(() => expect(done).toHaveLength(2));
    expect(await scheduled(queues)).toEqual([['hourly', HOUR_MS]]);
  });
});

describe("when the queue's server is away", () => {
  it('a worker starts all the same, and goes on each time that it is back', async () => {
    const name = settings.redisUrl ? 'redisUrl' : 'databaseUrl';
    const relay = await startRelay(settings[name]);
    const jobs = jest.spyOn(BacklogRunner.prototype, 'runJob').mock;
    relay.cut();
    startWorker(undefined, { reaching: { ...settings, [name]: relay.url } });
    for (const total of [30, 60]) {
      await sleep(500);
      // A job that was taken before the cut needs no queue to go on, and would find the new items.
      await Promise.all(jobs.results.map(({ value }) => value));
      await addItems(30);
      await sleep(1100);
      expect(done).toHaveLength(total - 30);
      await relay.restore();
      await eventually(() => expect(done).toHaveLength(total));
      relay.cut();
    }
  });
});
