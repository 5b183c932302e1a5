import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { agentSchema } from '@app/registry';
import { cleanUp, machineEnv, ROOT, run, start, until } from '../deployment/support/processes.js';
import { freePort } from '../../apps/cli/src/service/port.js';
import { card03, endpoint, serveCard } from '../support/agent.js';
import { createDatabase, query } from '../support/database.js';
import { clientOf, eventually } from '../support/registry.js';
import { CARD_PATH, startSite, stopSites } from '../support/site.js';
import { PATIENTLY, SETTINGS } from './support/traffic.js';

/**
 * Rows that the product wrote, in the tables and columns of the first migration: a working agent with two versions,
 * a broken one, a withdrawn one, and a submission that waits. They stand for a release that is in use, so when a
 * change breaks this spec, the change needs a migration and the rows stay as they are.
 */
const ROWS = readFileSync(new URL('first-migration.json', import.meta.url), 'utf8');
const [FIRST_MIGRATION] = readdirSync(join(ROOT, 'prisma/migrations/app')).sort();
const TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'";

let env;
let site;
let tables;
let before;
let tablesAtFirst;
let registry;

const sql = (text, values) => query(env.DATABASE_URL, text, values);
const serve = (role) =>
  start(process.execPath, [join(ROOT, 'bin/rollcall.js'), 'serve', '--role', role], { env });
const idOf = (name) => tables.agent.find(({ profile }) => profile.name === name).id;

async function contents() {
  const all = {};
  for (const [table, [row]] of Object.entries(tables)) {
    const columns = Object.keys(row).map((column) => `${column}::text`);
    all[table] = await sql(`SELECT ${columns.join()} FROM ${table} ORDER BY ${columns.join()}`);
  }
  return all;
}

beforeAll(async () => {
  site = await startSite({}, { host: '127.0.0.1' });
  tables = JSON.parse(ROWS.replaceAll(':PORT', `:${site.port}`));
  const DATABASE_URL = await createDatabase({ migrated: false });
  env = { ...machineEnv, ...SETTINGS, DATABASE_URL, PORT: `${await freePort()}` };

  const migrate = ['scripts/prisma.js', 'db', 'migrate', '--db', DATABASE_URL, '--to', FIRST_MIGRATION];
  await run(process.execPath, migrate, { cwd: ROOT });
  for (const [table, rows] of Object.entries(tables)) {
    await sql(`INSERT INTO ${table} SELECT * FROM json_populate_recordset(NULL::${table}, $1)`, [
      JSON.stringify(rows),
    ]);
  }
  await sql("SELECT setval(pg_get_serial_sequence('event', 'id'), max(id)) FROM event");
  tablesAtFirst = await sql(TABLES);
  before = await contents();

  // The api alone, since a worker would begin to change things.
  serve('api');
  registry = clientOf(`http://127.0.0.1:${env.PORT}`);
  await until(async () => (await registry.get('/readyz')).status === 200, PATIENTLY.timeoutMs);
}, 300_000);

afterAll(() => Promise.all([cleanUp(), stopSites()]));

describe('a database that was filled at the first migration, after all the later ones', () => {
  it('holds every value that it held', async () => {
    expect((await sql(TABLES)).length).toBeGreaterThan(tablesAtFirst.length);
    expect(await contents()).toEqual(before);
  });

  it('lists and finds its agents', async () => {
    const agents = (await registry.all('/v1/agents')).map((agent) => agentSchema.parse(agent));
    expect(agents).toMatchObject([
      { name: 'Parcel Tracker', version: '1.1.0', health: { status: 'live' } },
      { name: 'Colis Perdu', description: 'Déclare un colis égaré.', health: { status: 'broken' } },
    ]);
    expect((await registry.search({ q: 'parcel' })).items).toMatchObject([{ id: idOf('Parcel Tracker') }]);
    expect((await registry.get('/v1/stats')).body).toMatchObject({
      agents: { total: 2 },
      checks: { total: 5 },
    });
  });

  it('has their cards, versions, checks, events and reports', async () => {
    const path = `/v1/agents/${idOf('Parcel Tracker')}`;
    expect((await registry.get(`${path}/card`)).body).toMatchObject({
      name: 'Parcel Tracker',
      version: '1.1.0',
    });
    expect(await registry.all(`${path}/versions`)).toHaveLength(2);
    expect((await registry.get(`${path}/checks`)).body.items).toMatchObject([
      { status: 'live' },
      { status: 'live' },
    ]);
    expect(await registry.eventsOf(idOf('Withdrawn'))).toEqual(['agent.listed', 'agent.removed']);
    expect((await registry.get(`/v1/submissions/${tables.submission[0].id}`)).body).toMatchObject({
      state: 'done',
      agents: [{ id: idOf('Parcel Tracker') }],
    });
  });

  it('finishes the submission that was waiting, and carries on the same agent and feed', async () => {
    site.routes[`/parcels${CARD_PATH}`] = serveCard(card03(site.url('/parcels/a2a'), { version: '2.0.0' }));
    site.routes['/parcels/a2a'] = endpoint();
    serve('worker');
    const id = idOf('Parcel Tracker');
    await eventually(async () => {
      const { body } = await registry.get(`/v1/submissions/${tables.submission.at(-1).id}`);
      expect(body).toMatchObject({
        state: 'done',
        agents: [{ id, version: '2.0.0', health: { status: 'live' } }],
      });
    }, PATIENTLY);
    expect(await registry.all(`/v1/agents/${id}/versions`)).toHaveLength(3);
    const change = (await registry.all('/v1/events')).findLast(({ agentId }) => agentId === id);
    expect(change.type).toBe('agent.changed');
    expect(Number(change.id)).toBeGreaterThan(tables.event.length);
  });
});
