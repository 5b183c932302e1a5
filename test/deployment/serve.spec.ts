import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, it } from '@jest/globals';
import { startAgent } from '../support/agent.js';
import { createDatabase, query } from '../support/database.js';
import { startSite, stopSites } from '../support/site.js';
import { hubRoute, toyModel } from '../support/toy-model.js';
import { cleanUp, machineEnv, ROOT, run, scratchFolder, start, stopAll, until } from './support/processes.js';
import { search, submit } from './support/rest.js';

const COMMAND = join(ROOT, 'bin/rollcall.js');

const rollcall = (args, env = {}) =>
  start(process.execPath, [COMMAND, ...args], { env: { ...machineEnv, ...env } });
const serve = (folder, env = {}) => rollcall(['serve', '--local', '--port', '0', '--data-dir', folder], env);
const addressOf = async (registry) => (await registry.printed(/running at (\S+),/))[1];

/** Under a parent that only its owner may enter, as a home folder is. */
const newDataFolder = () => join(scratchFolder(0o700), 'my data');

const pidFile = (folder) => join(folder, 'postgres/postmaster.pid');
function postgresIn(folder) {
  const [pid, , , port] = readFileSync(pidFile(folder), 'utf8').split('\n').map(Number);
  return { pid, port };
}

async function listAgent(url, name) {
  const [agent] = await submit(url, (await startAgent({ name })).origin);
  return agent.health.status;
}

afterEach(() => Promise.all([stopAll(), stopSites()]));
afterAll(cleanUp);

describe('rollcall serve', () => {
  it('stops its Postgres on Ctrl-C, and has its agents and its token when started again', async () => {
    const folder = newDataFolder();
    const first = serve(folder);
    expect(await listAgent(await addressOf(first), 'Kept')).toBe('live');
    const token = readFileSync(join(folder, 'admin-token'), 'utf8');
    expect(await first.interrupt()).toBe(0);
    expect(existsSync(pidFile(folder))).toBe(false);

    expect(await search(await addressOf(serve(folder)), 'parcel')).toEqual(['Kept']);
    expect(await run(process.execPath, [COMMAND, 'token', '--data-dir', folder])).toMatchObject({
      stdout: token,
    });
  });

  it('keeps its data from other users and from a second instance', async () => {
    const folder = newDataFolder();
    const url = await addressOf(serve(folder));
    expect(readdirSync(folder).filter((name) => statSync(join(folder, name)).mode & 0o077)).toEqual([]);
    const guess = `postgres://rollcall:guess@127.0.0.1:${postgresIn(folder).port}/postgres`;
    await expect(query(guess, 'select 1')).rejects.toThrow('password authentication failed');

    const second = serve(folder);
    expect(await second.ended).toBe(1);
    expect(second.output).toMatch(/^Another Rollcall is using the data folder/);
    expect(await listAgent(url, 'Undisturbed')).toBe('live');
  });

  it('loses nothing to kill -9 of Postgres or of itself, and leaves nothing running', async () => {
    const folder = newDataFolder();
    const first = serve(folder);
    const url = await addressOf(first);
    await listAgent(url, 'Before');

    const { pid } = postgresIn(folder);
    process.kill(pid, 'SIGKILL');
    await until(async () => postgresIn(folder).pid !== pid && (await fetch(`${url}/readyz`)).ok);
    expect(await listAgent(url, 'After')).toBe('live');

    await first.kill('SIGKILL');
    await until(() => !existsSync(pidFile(folder)));
    expect((await search(await addressOf(serve(folder)), 'parcel')).sort()).toEqual(['After', 'Before']);
  });

  it.each([
    ['creating the database', (folder) => readdirSync(folder).some((name) => name.includes('partial'))],
    ['starting Postgres', (folder) => existsSync(pidFile(folder))],
  ])('starts after a first start was killed while %s', async (_, hasGotThere) => {
    const folder = newDataFolder();
    const first = serve(folder);
    await until(() => hasGotThere(folder));
    await first.kill('SIGKILL');
    expect(await listAgent(await addressOf(serve(folder)), 'Second try')).toBe('live');
  });

  it('leaves a database of a version that it cannot run as it is', async () => {
    const folder = newDataFolder();
    mkdirSync(join(folder, 'postgres'), { recursive: true });
    writeFileSync(join(folder, 'postgres/PG_VERSION'), '99\n');
    writeFileSync(join(folder, 'postgres-password'), 'secret');
    const registry = serve(folder);
    expect(await registry.ended).toBe(1);
    expect(registry.output).toContain('Install Postgres 99');
    expect(readdirSync(join(folder, 'postgres'))).toEqual(['PG_VERSION']);
  });

  it('starts no Postgres when it is given one', async () => {
    const folder = newDataFolder();
    const registry = serve(folder, { DATABASE_URL: await createDatabase({ migrated: false }) });
    expect(await listAgent(await addressOf(registry), 'Elsewhere')).toBe('live');
    expect(readdirSync(folder)).toEqual(['admin-token', 'service.json']);
  });

  it('says in one line that the given Postgres refuses it', async () => {
    const url = Object.assign(new URL(await createDatabase()), { pathname: 'absent' });
    const registry = serve(newDataFolder(), { DATABASE_URL: url.href });
    expect(await registry.ended).toBe(1);
    expect(registry.output).toBe(
      'Cannot connect to the Postgres in DATABASE_URL: database "absent" does not exist.\n',
    );
  });

  it('says in one line that the port is taken', async () => {
    const { port } = await startSite({}, { host: '127.0.0.1' });
    const registry = rollcall(['serve', '--port', `${port}`, '--data-dir', newDataFolder()]);
    expect(await registry.ended).toBe(1);
    expect(registry.output).toBe(`Port ${port} is already in use. Choose another with --port or PORT.\n`);
  });

  it.each([
    [['--port', 'eighty'], 'PORT must be a whole number from 0 to 65535.\n'],
    [
      ['--role', 'worker'],
      '--role needs DATABASE_URL. Without --role, Rollcall runs a Postgres of its own.\n',
    ],
  ])('says in one line what is wrong with %j', async (args, message) => {
    const registry = rollcall(['serve', ...args]);
    expect(await registry.ended).toBe(1);
    expect(registry.output).toBe(message);
  });
});

describe('the other commands', () => {
  it('find the local registry on the port that it took, and give its admin token to no other address', async () => {
    const ROLLCALL_DATA_DIR = newDataFolder();
    const registry = serve(ROLLCALL_DATA_DIR);
    const url = await addressOf(registry);
    const stranger = await startSite({}, { host: '127.0.0.1' });
    const listKeys = (env) =>
      rollcall(['keys'], { ROLLCALL_DATA_DIR, PORT: `${stranger.port}`, ...env }).ended;
    expect(await listKeys({})).toBe(0);
    expect(await listKeys({ ROLLCALL_URL: `${url}/` })).toBe(0);
    expect(await listKeys({ ROLLCALL_URL: stranger.origin })).toBe(3);
    await registry.kill('SIGKILL');
    expect(await listKeys({})).toBe(3);
    expect(stranger.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
  });
});

describe('rollcall demo', () => {
  it('shows working, protected and broken agents, and leaves nothing behind', async () => {
    const TMPDIR = scratchFolder();
    const demo = rollcall(['demo', '--port', '0'], { TMPDIR });
    const url = await addressOf(demo);
    expect(demo.output).toMatch(/live +Returns Desk.*protected +Ledger Clerk.*broken +Instant Refunds/s);
    expect(await search(url, 'refund')).toEqual(['Returns Desk', 'Ledger Clerk']);
    expect(await demo.interrupt()).toBe(0);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('rollcall'))).toEqual([]);
  });

  it('keeps its model for the next run', async () => {
    const hub = await startSite({ '*': hubRoute(toyModel([['refund']])) });
    const ROLLCALL_CACHE_DIR = scratchFolder();
    const env = { ROLLCALL_CACHE_DIR, ROLLCALL_EMBEDDING_MODEL: 'acme/toy', HF_ENDPOINT: hub.origin };
    const demo = rollcall(['demo', '--port', '0'], env);
    await addressOf(demo);
    await demo.printed(/acme\/toy is ready/);
    await demo.interrupt();
    expect(readdirSync(join(ROLLCALL_CACHE_DIR, 'demo-models'))).toContain('acme--toy');
  });
});
