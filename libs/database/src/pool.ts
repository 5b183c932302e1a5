import { Logger } from '@nestjs/common';
import { Client, type ClientConfig, Pool } from 'pg';
import { SettingsError } from '@app/base';
import type { Settings } from '@app/config';
import { withParameters } from './database-url.js';

export function databaseUrlOf({ databaseUrl }: Settings): string {
  if (databaseUrl === undefined) throw new SettingsError('DATABASE_URL must be set to run a single role.');
  return databaseUrl;
}

export function connectionOptions(settings: Settings) {
  return {
    // pg lets the URL's `options`, even empty, replace those that BullMQ adds, which PgBouncer would refuse.
    connectionString: withParameters(databaseUrlOf(settings), (parameters) =>
      parameters.set('options', parameters.get('options') ?? ''),
    ),
    application_name: 'rollcall',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // The system's own wait is two hours.
    keepAliveInitialDelayMillis: 10_000,
  };
}

const WATCH_EVERY_MS = 1000;
/** How long a new connection may go unanswered before Postgres counts as away. */
const PATIENCE_MS = 5000;
/** The tables are in `public`, whatever the role or the URL says. The rest of the path stays, since it may hold extensions. */
export const PUBLIC_FIRST = `SELECT set_config('search_path', concat_ws(', ', 'public', nullif(current_setting('search_path'), '')), false)`;
const SESSION_SETTINGS = [
  PUBLIC_FIRST,
  // Postgres would otherwise keep the locks of a process whose machine has vanished for hours.
  "SET idle_in_transaction_session_timeout = '30s'",
  // Leases and counters rely on each statement seeing what was committed before it.
  "SET default_transaction_isolation = 'read committed'",
  // In a large registry, it would spend over 10 ms compiling statements that run in one.
  'SET jit = off',
].join('; ');

/**
 * A pool whose statements fail soon when Postgres is away. A server that is frozen or cut off closes no socket, and
 * a time limit on statements would also end those that are merely long. So when none has finished for a second,
 * a new connection is tried. While that gets no answer, the pool's own are broken off.
 */
export function createPool(options: ClientConfig): Pool {
  const logger = new Logger('Database');
  const clients = new Set<Client>();
  let isSilent = false;
  let hasProgressed = false;

  class WatchedClient extends Client {
    constructor(config?: ClientConfig) {
      super(config);
      clients.add(this);
      this.once('end', () => clients.delete(this));
      if (isSilent) setImmediate(breakOff, this);
    }
  }

  const pool = new Pool({
    ...options,
    Client: WatchedClient,
    max: 10,
    idleTimeoutMillis: 60_000,
    // oxlint-disable-next-line typescript/no-misused-promises -- the pool awaits it, though its types do not say so
    onConnect: (client) => client.query(SESSION_SETTINGS),
  });
  pool.on('error', (error) => logger.debug(`An idle connection was lost: ${error.message}`));
  pool.on('release', (error) => (hasProgressed ||= !error));

  let wasBusy = false;
  async function watch(): Promise<void> {
    if (pool.ended) return;
    const isBusy = pool.totalCount > pool.idleCount;
    const seemsStuck = isBusy && wasBusy && !hasProgressed;
    [wasBusy, hasProgressed] = [isBusy, false];
    if (seemsStuck || isSilent) isSilent = !(await answers(options)) && !hasProgressed;
    if (isSilent) clients.forEach(breakOff);
    timer.refresh();
  }
  const timer = setTimeout(() => void watch(), WATCH_EVERY_MS).unref();
  return pool;
}

function breakOff({ connection }: Client): void {
  connection.stream.destroy(Object.assign(new Error('Postgres does not answer'), { code: 'ETIMEDOUT' }));
}

/** Whether Postgres responds to a new connection at all, even by refusing it. */
async function answers(options: ClientConfig): Promise<boolean> {
  const client = new Client({ ...options, connectionTimeoutMillis: PATIENCE_MS }).on(
    'error',
    () => undefined,
  );
  try {
    await client.connect();
    void client.end();
    return true;
  } catch (error) {
    return (error as Error).message !== 'timeout expired';
  }
}
