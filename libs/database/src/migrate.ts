import { once } from 'node:events';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Client } from 'pg';
import { SettingsError } from '@app/base';
import type { Settings } from '@app/config';
import contract from '../../../prisma/contract.json' with { type: 'json' };
import { LOCKS } from './database.js';
import type { Migration } from './migrate-thread.js';
import { databaseUrlOf, PUBLIC_FIRST } from './pool.js';
import { resolveDatabaseUrl } from './database-url.js';

// The same three levels lead to the package's root from this file and from a built app.
const root = resolve(import.meta.dirname, '../../..');

/** Reaches and migrates the database, and gives the settings with the URL that every connection is to use. */
export async function prepareDatabase(settings: Settings): Promise<Settings> {
  const databaseUrl = await resolveDatabaseUrl(databaseUrlOf(settings));
  await migrate(databaseUrl);
  // oxlint-disable-next-line typescript/no-misused-spread -- the class only names a plain object, for Nest
  return { ...settings, databaseUrl };
}

/** Brings the database up to this release's schema. Replicas may call it together: one works, the rest wait. */
export async function migrate(databaseUrl: string): Promise<void> {
  const session = new Client({ connectionString: databaseUrl });
  await session.connect();
  try {
    await session.query('SELECT pg_advisory_lock($1)', [LOCKS.migrations]);
    if (!(await isCurrent(session))) await applyMigrations(databaseUrl);
  } finally {
    await session.end();
  }
}

/** Spares an ordinary start the time and memory of loading Prisma's migrator. */
async function isCurrent(session: Client): Promise<boolean> {
  const marked = await session.query("SELECT 1 WHERE to_regclass('prisma.signatures') IS NOT NULL");
  if (marked.rowCount === 0) return false;
  const current = await session.query('SELECT 1 FROM prisma.signatures WHERE core_hash = $1', [
    contract.storage.storageHash,
  ]);
  return current.rowCount === 1;
}

async function applyMigrations(databaseUrl: string): Promise<void> {
  const workerData: Migration = { databaseUrl, firstStatement: PUBLIC_FIRST, contract, root };
  const thread = new Worker(new URL('./migrate-thread.ts', import.meta.url), { workerData });
  await once(thread, 'exit').catch(({ message }: Error) => {
    throw new SettingsError(`The database could not be migrated. ${message}`);
  });
}
