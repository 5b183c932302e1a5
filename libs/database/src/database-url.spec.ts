import { expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import { createDatabase, query, uniqueName } from '../../../test/support/database.js';
import { Database, prepareDatabase, resolveDatabaseUrl, sql } from './index.js';

it.each([
  ['postgres://me:secret@one:5432,two:5432/rollcall', 'it names several hosts'],
  ['postgres://me:secret@one/?dbname=rollcall', 'name the database in the path'],
])('refuses %s, and says what to write', (url, advice) =>
  expect(resolveDatabaseUrl(url)).rejects.toThrow(advice),
);

it('takes a password with signs that psql needs no escapes for', async () => {
  const [url, user, password] = [new URL(await createDatabase()), uniqueName('role'), 'a#b?c,d'];
  await query(url.href, `CREATE ROLE ${user} LOGIN PASSWORD '${password}'`);
  const resolved = await resolveDatabaseUrl(`postgres://${user}:${password}@${url.host}${url.pathname}`);
  expect(await query(resolved, 'SELECT user')).toEqual([{ user }]);
  await query(url.href, `DROP ROLE ${user}`);
});

it('migrates and finds its tables under another search path', async () => {
  const url = new URL(await createDatabase({ migrated: false }));
  url.searchParams.set('options', '-c search_path=elsewhere');
  const database = new Database(await prepareDatabase(readSettings({ DATABASE_URL: url.href })));
  const reading = database.query(sql`SELECT id FROM agent`);
  expect(await reading.finally(() => database.onApplicationShutdown())).toEqual([]);
});
