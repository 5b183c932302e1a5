import { expect, it } from '@jest/globals';
import { SettingsError } from '@app/base';
import { readSettings } from '@app/config';
import { createDatabase, query, uniqueName } from '../../../test/support/database.js';
import { Database, prepareDatabase, resolveDatabaseUrl, sql } from './index.js';

it.each([
  ['postgres://me:secret@one:5432,two:5432/rollcall', 'it names several hosts'],
  ['postgres://me:secret@one/?dbname=rollcall', 'name the database in the path'],
  ['postgres://me:secret@one/rollcall?ssl=1', 'parameter ssl is not understood'],
  ['postgres://me:secret@one/rollcall?ssl=verify-full', 'parameter ssl is not understood'],
  ['postgres://me:secret@one/rollcall?sslMode=verify-full', 'parameter sslMode is not understood'],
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

it('says that a password is missing', async () => {
  const url = Object.assign(new URL(await createDatabase()), { password: '' });
  await expect(resolveDatabaseUrl(url.href)).rejects.toThrow('It asks for a password');
});

it("gives Postgres's reason when a migration fails", async () => {
  const url = new URL(await createDatabase({ migrated: false }));
  const [admin, user] = [url.href, uniqueName('role')];
  await query(
    admin,
    `CREATE ROLE ${user} LOGIN PASSWORD 'secret'; GRANT ALL ON DATABASE ${url.pathname.slice(1)} TO ${user}`,
  );
  Object.assign(url, { username: user, password: 'secret' });
  const failure = await prepareDatabase(readSettings({ DATABASE_URL: url.href })).catch((error) => error);
  await query(admin, `DROP OWNED BY ${user}; DROP ROLE ${user}`);
  expect(failure).toBeInstanceOf(SettingsError);
  expect(failure.message).toContain('permission denied for schema public');
});

it('migrates, finds its tables and reads what is committed under other defaults', async () => {
  const url = new URL(await createDatabase({ migrated: false }));
  url.searchParams.set('options', '-c search_path=elsewhere -c default_transaction_isolation=serializable');
  const database = new Database(await prepareDatabase(readSettings({ DATABASE_URL: url.href })));
  const reading = database.query(
    sql`SELECT count(*)::int, current_setting('transaction_isolation') AS level FROM agent`,
  );
  expect(await reading.finally(() => database.onApplicationShutdown())).toEqual([
    { count: 0, level: 'read committed' },
  ]);
});
