import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Client } from 'pg';
import { SettingsError } from '@app/base';

const TIMEOUT_MS = 10_000;

/** What libpq tries for each `sslmode`, in order. pg tries one thing only. */
const ATTEMPTS = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
]);

/** The files that libpq reads from `~/.postgresql` unless it is told of others. */
const USUAL_FILES = { sslrootcert: 'root.crt', sslcert: 'postgresql.crt', sslkey: 'postgresql.key' };

/** The parameters that may stand beside `sslmode`. A slip in one must not turn the check of the certificate off. */
const TLS_PARAMETER =
  /^ssl(?:=(?:true|false|0)$|(?:mode|rootcert|cert|key|certmode|password|crl|crldir|sni|compression|negotiation|_(?:min|max)_protocol_version)=)/;

const SEVERAL_HOSTS = /^\w+:\/\/(?:[^/?]*@)?[^@/?]*,[^@/?]*(?:[/?]|$)/;

const NO_TLS = 'The server does not support SSL connections';

const ADVICE: [RegExp, string][] = [
  [
    /altnames|not cert's CN/,
    'Use the name in its certificate, or check only its authority with ?sslmode=verify-ca&sslrootcert=FILE',
  ],
  [
    /self.signed|unable to (verify|get)|certificate signature/,
    'Name the file of its authority with ?sslmode=verify-full&sslrootcert=FILE',
  ],
  [/no encryption|SSL required/, 'If it takes only TLS, add ?sslmode=require'],
  [/client password must be/, 'It asks for a password: give one in the URL, in PGPASSWORD or in ~/.pgpass'],
];

/** A URL with its parameters changed. `URL` cannot do this, since it refuses a user with no host. */
export function withParameters(url: string, change: (parameters: URLSearchParams) => void): string {
  const [address, query] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  change(parameters);
  return `${address}?${parameters.toString()}`;
}

/** libpq takes all before the `@` for the user and password, even a `#` or a `?`. */
const withEscapedLogin = (url: string) =>
  url.replace(/(?<=^\w+:\/\/)[^@/]*(?=@)/, (login) => login.replace(/[#?]/g, encodeURIComponent));

/**
 * The URLs, as pg takes them, that libpq would try for this one.
 * See "SSL Support" in Postgres's manual: https://www.postgresql.org/docs/current/libpq-ssl.html
 */
function attemptsFor(url: string, env: NodeJS.ProcessEnv): string[] {
  if (SEVERAL_HOSTS.test(url)) refuse('it names several hosts. Give one name that leads to the primary');
  let mode = '';
  const common = withParameters(url, (parameters) => {
    // pg would ignore it, and fill another database.
    if (parameters.has('dbname'))
      refuse('name the database in the path, as in postgres://host/rollcall, and not by dbname');
    for (const [name, value] of parameters) {
      if (/^ssl/i.test(name) && !TLS_PARAMETER.test(`${name}=${value}`))
        refuse(
          `its parameter ${name} is not understood. To check the certificate, write sslmode=verify-full`,
        );
    }
    for (const [name, file] of Object.entries(USUAL_FILES)) {
      const usual = join(homedir(), '.postgresql', file);
      const path = parameters.get(name) || env[`PG${name.toUpperCase()}`] || (existsSync(usual) && usual);
      if (path) parameters.set(name, path);
    }
    const trustsSystem = parameters.get('sslrootcert') === 'system';
    const given = parameters.get('sslmode') || (parameters.get('ssl') === 'true' ? 'require' : env.PGSSLMODE);
    mode = given || (trustsSystem ? 'verify-full' : 'prefer');
    if (trustsSystem && mode !== 'verify-full') refuse('sslrootcert=system needs sslmode=verify-full');
    if (trustsSystem) parameters.delete('sslrootcert');
    if (mode === 'verify-ca' && !parameters.has('sslrootcert'))
      refuse('sslmode=verify-ca needs the file of an authority, as sslrootcert=FILE');
    // libpq never uses TLS on a Unix socket.
    if (parameters.get('host')?.startsWith('/')) mode = 'disable';
    parameters.set('uselibpqcompat', 'true');
  });
  const modes = ATTEMPTS.get(mode) ?? refuse(`sslmode must be one of ${[...ATTEMPTS.keys()].join(', ')}`);
  return modes.map((each) => withParameters(common, (parameters) => parameters.set('sslmode', each)));
}

/**
 * Takes a URL as `psql` would, and gives the one with which pg connects in the same way. If Rollcall cannot use that
 * Postgres, the error says why in one line, and without the password.
 */
export async function resolveDatabaseUrl(databaseUrl: string, env = process.env): Promise<string> {
  const reasons = new Set<string>();
  for (const url of attemptsFor(withEscapedLogin(databaseUrl), env)) {
    const hasSessions = await keepsSessions(url).catch((error: NodeJS.ErrnoException) => {
      // A name with several addresses fails with an AggregateError, which has a code but no message.
      reasons.add(error.message || String(error.code));
    });
    if (hasSessions) return url;
    if (hasSessions === false)
      refuse(
        'it is behind a pooler in transaction mode, where LISTEN and session locks do not work. ' +
          "Use session mode (pool_mode = session in PgBouncer), or Postgres's own port",
      );
  }
  if (reasons.size > 1) reasons.delete(NO_TLS);
  const [reason = ''] = reasons;
  const advice = ADVICE.find(([pattern]) => pattern.test(reason))?.[1];
  return refuse([[...reasons].join('; '), advice].filter(Boolean).join('. '));
}

/** Whether each of two connections stays with a server process of its own. A transaction pooler passes them around. */
async function keepsSessions(connectionString: string): Promise<boolean> {
  const options = { connectionString, connectionTimeoutMillis: TIMEOUT_MS, query_timeout: TIMEOUT_MS };
  const [first, second] = [new Client(options), new Client(options)];
  try {
    for (const client of [first, second]) await client.on('error', () => undefined).connect();
    const pids: number[] = [];
    for (const client of [first, first, second, first, second, second]) {
      const { rows } = await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
      pids.push(rows[0]!.pid);
    }
    const [own, , other] = pids;
    return own !== other && pids.join() === [own, own, other, own, other, other].join();
  } finally {
    await Promise.all([first.end(), second.end()]);
  }
}

function refuse(reason: string): never {
  throw new SettingsError(`Cannot connect to the Postgres in DATABASE_URL: ${reason}.`);
}
