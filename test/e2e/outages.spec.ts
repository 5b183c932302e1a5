import { afterEach, describe, expect, it } from '@jest/globals';
import { CheckProgress, OutageWatch } from '@app/monitor';
import { startAgent } from '../support/agent.js';
import { startDns } from '../support/dns.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { stopSites } from '../support/site.js';

afterEach(() => Promise.all([stopRegistries(), stopSites()]));

async function startFleet(size, env = {}) {
  const registry = await startRegistry(env, { workers: 2 });
  const sites = await Promise.all(Array.from({ length: size }, () => startAgent()));
  const ids = await Promise.all(sites.map(async (site) => (await registry.submit(site.origin)).agents[0].id));
  return {
    registry,
    sites,
    ids,
    outcomes: () => registry.api.app.get(CheckProgress).byOutcome(),
    statusEvents: async () =>
      (await registry.all('/v1/events'))
        .filter(({ type }) => type === 'agent.status')
        .map(({ agentId }) => agentId),
  };
}

const stop = (sites) => Promise.all(sites.map((site) => site.stop()));

/** A check that was put off is soon tried again, so it may count more than once. */
async function isOnlyDeferred(registry) {
  const { deferred, down } = await registry.api.app.get(CheckProgress).byOutcome();
  return deferred > 0 && down === 0;
}

describe('when hosts stop connecting', () => {
  it('marks none down if all do, and exactly the one that then stays away', async () => {
    const { sites, ids, outcomes, statusEvents } = await startFleet(6, {
      ROLLCALL_CHECK_INTERVAL_SECONDS: '1',
    });
    await stop(sites);
    await eventually(async () =>
      expect((await outcomes()).deferred).toBeGreaterThanOrEqual(3 * sites.length),
    );
    expect(await statusEvents()).toEqual([]);

    await Promise.all(sites.slice(1).map((site) => site.resume()));
    await eventually(async () => expect(await statusEvents()).toEqual([ids[0]]));
  });

  it('needs no other check to be due, and believes it for an hour from each new start', async () => {
    const { registry, sites, ids } = await startFleet(5);
    await stop(sites);
    await registry.recheck(ids[0]);
    expect(await isOnlyDeferred(registry)).toBe(true);

    const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
    for (const { app } of registry.workers) {
      expect(await app.get(OutageWatch).testNetwork(inMinutes(59))).toBe(true);
      expect(await app.get(OutageWatch).testNetwork(inMinutes(61))).toBe(false);
    }

    // Another try of the first check would itself start the next outage, at the real time.
    await registry.stopWorkers();
    await registry.sql("UPDATE check_state SET due_at = now() + interval '1 hour'");
    await registry.addWorker();
    await sites[1].resume();
    await registry.recheck(ids[1]);
    await sites[1].stop();
    const { app } = await registry.addWorker();
    expect(await app.get(OutageWatch).testNetwork(inMinutes(61))).toBe(true);
  });

  it('does not list an agent as down whose first probe was under way', async () => {
    const { registry, sites } = await startFleet(5);
    const newcomer = await startAgent();
    newcomer.routes['/a2a'] = (_request, response) => stop(sites).then(() => response.destroy());
    expect((await registry.submit(newcomer.origin)).agents).toMatchObject([
      { health: { status: 'unconfirmed' } },
    ]);
  });

  it('holds an import until they are back', async () => {
    const { registry, sites } = await startFleet(5, { ROLLCALL_CHECK_INTERVAL_SECONDS: '2' });
    const newcomer = await startAgent();
    await stop([...sites, newcomer]);
    const asAdmin = { token: ADMIN_TOKEN };
    const { id } = (await registry.post('/v1/imports', newcomer.origin, asAdmin)).body;
    const putOff = 'SELECT deferrals FROM import_crawl WHERE due_at > now() AND lease IS NULL';
    await eventually(async () => expect(await registry.sql(putOff)).toEqual([{ deferrals: 0 }]));

    await Promise.all([...sites, newcomer].map((site) => site.resume()));
    await eventually(async () =>
      expect((await registry.get(`/v1/imports/${id}`, asAdmin)).body).toMatchObject({
        state: 'done',
        listed: 1,
      }),
    );
  });

  it("counts the failures of one operator's many hosts while others answer", async () => {
    const { registry, sites, ids, outcomes } = await startFleet(33);
    await registry.sql("UPDATE agent SET site = 'big.example' WHERE id = ANY($1)", [ids.slice(3)]);
    await stop(sites.slice(3));
    await registry.recheck(ids[3]);
    expect(await outcomes()).toMatchObject({ deferred: 0, down: 1 });
  });
});

describe('a registry of one host', () => {
  it('gives no verdict while its DNS server is away', async () => {
    const [dns, site] = [await startDns(), await startAgent()];
    dns.addresses['parcels.example'] = site.host;
    const registry = await startRegistry({ ROLLCALL_DNS_SERVERS: dns.server });
    const [{ id }] = (await registry.submit(`http://parcels.example:${site.port}`)).agents;
    dns.stop();
    await registry.recheck(id);
    expect(await isOnlyDeferred(registry)).toBe(true);
  });

  it('counts nothing while the disk is full, and checks again when there is room', async () => {
    const { registry, sites, ids } = await startFleet(1);
    const probes = () => sites[0].requests.filter(({ path }) => path === '/a2a').length;
    await registry.sql(`
      CREATE SEQUENCE refusals;
      CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN PERFORM nextval('refusals'); RAISE disk_full; END $$;
      CREATE TRIGGER no_room BEFORE UPDATE OF health_record ON check_state EXECUTE FUNCTION no_room();
      UPDATE check_state SET due_at = now()`);
    await eventually(async () =>
      expect(await registry.sql('SELECT FROM refusals WHERE is_called')).toHaveLength(1),
    );
    const before = probes();
    await registry.sql('DROP TRIGGER no_room ON check_state; UPDATE check_state SET leased_until = now()');
    await eventually(async () =>
      expect((await registry.agent(ids[0])).health).toMatchObject({
        status: 'live',
        recent: 'll',
        failedChecks: 0,
      }),
    );
    expect(probes()).toBeGreaterThan(before);
  });
});
