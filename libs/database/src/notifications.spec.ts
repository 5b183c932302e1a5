import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import { createDatabase } from '../../../test/support/database.js';
import { Database, Notifications, notify, sql } from './index.js';

const LISTENER = sql`pg_stat_activity WHERE datname = current_database() AND state = 'idle' AND query LIKE 'LISTEN%'`;

let database, notifications;

beforeEach(async () => {
  const settings = readSettings({ DATABASE_URL: await createDatabase() });
  [database, notifications] = [new Database(settings), new Notifications(settings)];
  while ((await database.query(sql`SELECT FROM ${LISTENER}`)).length === 0)
    await notifications.next('news', undefined, 20);
  await notifications.next('news', undefined, 50);
});

afterEach(() => Promise.all([database.onApplicationShutdown(), notifications.onApplicationShutdown()]));

const within = (ms, wait) => Promise.race([wait.then(() => 'woken'), sleep(ms, 'waiting', { ref: false })]);

it('lets a waiter rest while it listens, until there is news', async () => {
  const wait = notifications.next('news');
  expect(await within(1500, wait)).toBe('waiting');
  await notify(database, 'news');
  expect(await within(2000, wait)).toBe('woken');
});

it('wakes a waiter when its connection is lost, since news may be lost with it', async () => {
  const wait = notifications.next('news');
  await database.execute(sql`SELECT pg_terminate_backend(pid) FROM ${LISTENER}`);
  expect(await within(3000, wait)).toBe('woken');
});
