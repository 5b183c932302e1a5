import { readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { findBinaries } from '../../apps/cli/src/postgres/binaries.js';
import { startAgent } from '../support/agent.js';
import { createDatabase } from '../support/database.js';
import { stopSites } from '../support/site.js';
import { cleanUp, run, scratchFolder, start, stopAll } from './support/processes.js';
import { shellBlocks, userEnv } from './support/shell.js';

const NOTE_ARGUMENTS = ['pg_dump', 'pg_restore']
  .map((program) => `${program}() { echo "$*" >> arguments; command ${program} "$@"; }\n`)
  .join('');
const [BACK_UP, RESTORE, MOVE] = shellBlocks('docs/operating.md', 'Back up').map(
  (recipe) => NOTE_ARGUMENTS + recipe,
);

const cwd = scratchFolder();
const env = userEnv({ PORT: '0', ROLLCALL_ALLOW_NETWORKS: '127.0.0.0/8' });
env.PATH += delimiter + findBinaries();

const under = (settings) => ({ cwd, env: { ...env, ...settings } });
const ask = async (settings, ...args) =>
  JSON.parse((await run('rollcall', [...args, '--json'], under(settings))).stdout);
const argumentsGiven = () => readFileSync(join(cwd, 'arguments'), 'utf8');
const idsOf = ({ items }) => items.map(({ id }) => id);

/** Runs a recipe that ends by serving. */
async function serve(recipe, settings = {}) {
  await start('bash', ['-ec', recipe], under(settings)).printed(/Rollcall is running at/);
}

let agentId;
let key;
let cursor;

beforeAll(async () => {
  await serve('rollcall serve');
  [{ id: agentId }] = (await ask({}, 'submit', (await startAgent()).origin)).agents;
  ({ key } = await ask({}, 'keys', 'add', 'kept'));
  ({ nextCursor: cursor } = await ask({}, 'events'));
  await run('bash', ['-ec', BACK_UP], under({ PGPASSWORD: 'of another server' }));
  await stopAll();
});
afterEach(stopAll);
afterAll(() => Promise.all([cleanUp(), stopSites()]));

/** The agent is found with the old key, and the feed goes on from the old cursor. */
async function carryOn(settings) {
  const keyed = { ...settings, ROLLCALL_TOKEN: key };
  const found = idsOf(await ask(keyed, 'search', 'parcel'));
  const [added] = (await ask(keyed, 'submit', (await startAgent({ name: 'Later' })).origin)).agents;
  const { items } = await ask(keyed, 'events', '--cursor', cursor);
  return { found, feedGoesOn: items.length === 1 && items[0].agentId === added.id };
}

it('keeps the last backup if another is tried while the registry is stopped', async () => {
  const last = readFileSync(join(cwd, 'rollcall.dump'));
  await expect(run('bash', ['-c', BACK_UP], under({}))).rejects.toThrow('No private Postgres is running');
  expect(readFileSync(join(cwd, 'rollcall.dump')).equals(last)).toBe(true);
});

it('restores a backup of a running registry into a new data folder', async () => {
  const HOME = join(scratchFolder(), 'R&D+é');
  const folder = join(HOME, 'rollcall-restored');
  await serve(RESTORE, { HOME });
  expect(statSync(join(folder, 'pgpass')).mode & 0o777).toBe(0o600);
  expect(argumentsGiven()).not.toContain(readFileSync(join(folder, 'postgres-password'), 'utf8').trim());
  expect(await carryOn({ ROLLCALL_DATA_DIR: folder })).toEqual({
    found: [agentId],
    feedGoesOn: true,
  });
});

it('moves the private database to another server', async () => {
  const server = new URL(await createDatabase({ migrated: false }));
  const password = decodeURIComponent(server.password);
  server.password = '';
  await serve(MOVE.replace(/postgres:\/\/\S+ PGPASSWORD=\S+/, `${server} PGPASSWORD=$SECRET`), {
    SECRET: password,
  });
  const passwordsGiven = argumentsGiven()
    .match(/postgres:\S+/g)
    .map((url) => new URL(url).password);
  expect(new Set(passwordsGiven)).toEqual(new Set(['']));
  expect(await carryOn({})).toEqual({ found: [agentId], feedGoesOn: true });
  await expect(run('rollcall', ['database-url'], under({}))).rejects.toMatchObject({
    code: 3,
    stderr: expect.stringContaining('No private Postgres is running'),
  });
});
