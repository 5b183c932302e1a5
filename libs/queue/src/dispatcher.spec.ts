import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import { Database, sql } from '@app/database';
import { createDatabase } from '../../../test/support/database.js';
import { eventually, queueUrl } from '../../../test/support/registry.js';
import { startRelay } from '../../../test/support/relay.js';
import { Dispatcher } from './dispatcher.js';
import { Queues } from './queues.js';

let settings, database, workers, done;

beforeEach(async () => {
  settings = readSettings({ DATABASE_URL: await createDatabase(), REDIS_URL: await queueUrl() });
  database = new Database(settings);
  [workers, done] = [[], []];
  await database.execute(sql`
    CREATE TABLE errand (id uuid DEFAULT gen_random_uuid(), n int, due_at timestamptz, lease uuid, leased_until timestamptz)`);
});

afterEach(async () => {
  await Promise.all(workers.map((worker) => worker.stop()));
  await database.onApplicationShutdown();
});

const addErrands = (count) =>
  database.execute(
    sql`INSERT INTO errand (n, due_at) SELECT n, now() - n * interval '1 ms' FROM generate_series(1, ${count}::int) n`,
  );

const leased = () => database.query(sql`SELECT n FROM errand WHERE leased_until > now()`);

function startWorker(before = () => undefined, { maxInFlight = 100, others = [], reaching = settings } = {}) {
  const queues = new Queues(reaching);
  const backlog = {
    table: 'errand',
    columns: sql`n`,
    batchSize: 10,
    maxInFlight,
    async work({ id, lease, n }, signal) {
      await before(n, signal);
      if (await database.execute(sql`DELETE FROM errand WHERE id = ${id} AND lease = ${lease}`)) done.push(n);
    },
  };
  const dispatcher = new Dispatcher([...others, backlog], database, queues);
  dispatcher.start();
  workers.push({ stop: () => dispatcher.stop().then(() => queues.onApplicationShutdown()) });
}

async function hang(signal) {
  await once(signal, 'abort');
  signal.throwIfAborted();
}

describe('working through a backlog', () => {
  it('starts each item once, however many workers share it', async () => {
    await addErrands(300);
    const started = [];
    for (const _ of [1, 2, 3]) startWorker((n) => started.push(n));
    await eventually(() => expect(done).toHaveLength(300));
    expect(started).toHaveLength(300);
  });

  it('leaves alone what is not due yet', async () => {
    await database.execute(
      sql`INSERT INTO errand (n, due_at) VALUES (1, now()), (2, now() + interval '1 hour'), (3, NULL)`,
    );
    startWorker();
    await eventually(() => expect(done).toEqual([1]));
    expect(await leased()).toEqual([]);
  });

  it('goes on past items that hang, and hands them back when it stops', async () => {
    await addErrands(200);
    startWorker((n, signal) => n % 10 === 0 && hang(signal));
    await eventually(() => expect(done).toHaveLength(180));

    await workers.pop().stop();
    expect(await leased()).toEqual([]);
    startWorker();
    await eventually(() => expect(done).toHaveLength(200));
  });

  it('never has more under way than its limit', async () => {
    await addErrands(100);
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
    await addErrands(500);
    await database.execute(sql`CREATE TABLE chore AS SELECT * FROM errand`);
    const stuck = {
      table: 'chore',
      columns: sql`n`,
      batchSize: 1,
      maxInFlight: 400,
      work: (_, signal) => hang(signal),
    };
    startWorker(undefined, { others: [stuck] });
    await eventually(() => expect(done).toHaveLength(500));
  });

  it("takes over a dead worker's items when their lease runs out, and not before", async () => {
    await addErrands(2);
    await database.execute(
      sql`UPDATE errand SET lease = gen_random_uuid(), leased_until = now() + (n - 1) * interval '1 hour'`,
    );
    startWorker();
    await eventually(() => expect(done).toEqual([1]));
    expect(await leased()).toEqual([{ n: 2 }]);
  });
});

describe("when the queue's server is away", () => {
  it('a worker starts all the same, and goes on each time that it is back', async () => {
    const name = settings.redisUrl ? 'redisUrl' : 'databaseUrl';
    const relay = await startRelay(settings[name]);
    relay.cut();
    startWorker(undefined, { reaching: { ...settings, [name]: relay.url } });
    for (const total of [30, 60]) {
      await sleep(500);
      await addErrands(30);
      await sleep(1100);
      expect(done).toHaveLength(total - 30);
      await relay.restore();
      await eventually(() => expect(done).toHaveLength(total));
      relay.cut();
    }
  });
});
