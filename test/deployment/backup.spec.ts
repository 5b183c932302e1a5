import { delimiter, join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { findBinaries } from '../../apps/cli/src/postgres/binaries.js';
import { startAgent } from '../support/agent.js';
import { createDatabase } from '../support/database.js';
import { stopSites } from '../support/site.js';
import { cleanUp, run, scratchFolder, start, stopAll } from './support/processes.js';
import { shellBlocks, userEnv } from './support/shell.js';

const [BACK_UP, RESTORE, MOVE] = shellBlocks('docs/running.md', 'Backing up');

const cwd = scratchFolder();
const env = userEnv({ PORT: '0', ROLLCALL_ALLOW_NETWORKS: '127.0.0.0/8' });
env.PATH += delimiter + findBinaries();

const under = (settings) => ({ cwd, env: { ...env, ...settings } });
const ask = async (settings, ...args) =>
  JSON.parse((await run('rollcall', [...args, '--json'], under(settings))).stdout);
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
  await run('bash', ['-ec', BACK_UP], under({}));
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

it('restores a backup of a running registry into a new data folder', async () => {
  const HOME = scratchFolder();
  await serve(RESTORE, { HOME });
  expect(await carryOn({ ROLLCALL_DATA_DIR: join(HOME, 'rollcall-restored') })).toEqual({
    found: [agentId],
    feedGoesOn: true,
  });
});

it('moves the private database to another server', async () => {
  const DATABASE_URL = await createDatabase({ migrated: false });
  await serve(MOVE.replace(/postgres:\/\/\S+/, DATABASE_URL));
  expect(await carryOn({})).toEqual({ found: [agentId], feedGoesOn: true });
  await expect(run('rollcall', ['database-url'], under({}))).rejects.toMatchObject({
    code: 3,
    stderr: expect.stringContaining('No private Postgres is running'),
  });
});
