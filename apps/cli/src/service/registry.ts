import type { Configuration } from '../configuration.js';
import type { PrivatePostgres } from '../postgres/private-postgres.js';
import { announce } from './announcement.js';
import { createDataFolder, ensureSecret } from './data-folder.js';
import { startDatabase } from './database.js';
import { checkDatabase } from './given-database.js';
import { lockDataFolder } from './lock.js';
import { checkAddress } from './port.js';
import { superviseRole, type Role } from './role.js';

interface Lifetime {
  signal: AbortSignal;
  /** Called once, when both roles are up. */
  onReady: (url: string) => void | Promise<void>;
}

/** Runs both roles until `signal` aborts or anything fails, and returns only when both have stopped. */
async function runRoles(
  env: NodeJS.ProcessEnv,
  { signal, onReady, onListening }: Lifetime & { onListening: (url: string) => void },
  postgres?: PrivatePostgres,
) {
  const failure = new AbortController();
  const fail = (error: unknown) => failure.abort(error);
  const stopped = AbortSignal.any([signal, failure.signal]);

  function start(role: Role) {
    const { promise: ready, resolve } = Promise.withResolvers<{ url?: string }>();
    const onUp = (report: { url?: string }) => {
      if (report.url) onListening(report.url);
      resolve(report);
    };
    return { ready, ended: superviseRole(role, { env, signal: stopped, onReady: onUp }).catch(fail) };
  }
  const [api, worker] = [start('api'), start('worker')];
  Promise.all([api.ready, worker.ready])
    .then(([{ url = '' }]) => onReady(url))
    .catch(fail);
  postgres?.ended.catch(fail);

  await Promise.all([api.ended, worker.ended]);
  if (!signal.aborted) failure.signal.throwIfAborted();
}

/** Runs the whole registry on this machine: the api, a worker and, unless one is given, their database. */
export async function runRegistry({ env, settings }: Configuration, lifetime: Lifetime): Promise<void> {
  const { dataDir, databaseUrl } = settings;
  createDataFolder(dataDir);
  const lock = databaseUrl === undefined ? lockDataFolder(dataDir) : undefined;
  let postgres: PrivatePostgres | undefined;
  try {
    await checkAddress(settings);
    const adminToken = settings.adminToken ?? ensureSecret(dataDir, 'admin-token');
    if (databaseUrl === undefined) postgres = await startDatabase(dataDir);
    else await checkDatabase(databaseUrl);
    const secrets = { DATABASE_URL: databaseUrl ?? postgres?.url, ROLLCALL_ADMIN_TOKEN: adminToken };
    // With port 0, an api that is started again has a new address.
    const onListening = (url: string) =>
      announce(dataDir, { url, tokenIsStored: settings.adminToken === undefined });
    await runRoles({ ...env, ...secrets }, { ...lifetime, onListening }, postgres);
  } finally {
    await postgres?.stop();
    lock?.[Symbol.dispose]();
  }
}
