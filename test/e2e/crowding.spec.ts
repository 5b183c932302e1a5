import { afterAll, describe, expect, it } from '@jest/globals';
import { CheckProgress } from '@app/monitor';
import { card03, endpoint, serveCard } from '../support/agent.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { reply, startSite, stopSites } from '../support/site.js';

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

/** Lists `size` agents of one host at once, and hands them to workers that run on `env`. */
async function startGateway(size, endpointOf, env, workers) {
  const site = await startSite({
    '/robots.txt': reply(404),
    '*': (request, ...rest) =>
      (request.method === 'POST' ? endpoint() : serveCard(card03(site.url(endpointOf(request.path)))))(
        request,
        ...rest,
      ),
  });
  const lister = await startRegistry({ ROLLCALL_HOST_REQUESTS_PER_SECOND: '100000' });
  await Promise.all(
    Array.from({ length: size }, (_, n) =>
      lister.post('/v1/submissions', { target: site.url(`/${n}/card.json`) }, { token: ADMIN_TOKEN }),
    ),
  );
  await eventually(async () => expect((await lister.get('/v1/stats')).body.agents.live).toBe(size), {
    timeoutMs: 60_000,
  });
  await lister.stop();

  const registry = await startRegistry({ DATABASE_URL: lister.env.DATABASE_URL, ...env }, { workers });
  site.requests.length = 0;
  const startedAt = Date.now();
  await registry.sql('UPDATE check_state SET due_at = now()');
  const checksPerAgent = async () =>
    (
      await registry.sql(
        "SELECT length(health_record #>> '{health,recent}') - 1 AS n FROM check_state ORDER BY id",
      )
    ).map(({ n }) => n);
  const fewestChecks = (count) =>
    eventually(async () => expect(Math.min(...(await checksPerAgent()))).toBeGreaterThanOrEqual(count), {
      timeoutMs: 60_000,
    });
  return { site, registry, startedAt, checksPerAgent, fewestChecks };
}

describe('many agents on one host', () => {
  it.concurrent(
    'take turns when the budget cannot meet the interval, and the operator sees it',
    async () => {
      // A round takes four seconds. The budget is low, so that it sets the pace and not a busy machine.
      const [agents, budget] = [50, 25];
      const env = { ROLLCALL_CHECK_INTERVAL_SECONDS: '1', ROLLCALL_HOST_REQUESTS_PER_SECOND: `${budget}` };
      const { site, registry, startedAt, checksPerAgent, fewestChecks } = await startGateway(
        agents,
        (path) => `${path}/a2a`,
        env,
        2,
      );
      const deferrals = async () => (await registry.api.app.get(CheckProgress).byOutcome()).deferred;
      await fewestChecks(2);
      // Until the line has formed, how far the first agents get ahead depends on the machine's speed.
      const [settled, before] = [await deferrals(), await checksPerAgent()];
      await fewestChecks(3);
      expect((await deferrals()) - settled).toBeLessThan(agents / 2);

      await fewestChecks(4);
      const gains = (await checksPerAgent()).map((checks, index) => checks - before[index]);
      expect(Math.max(...gains) - Math.min(...gains)).toBeLessThanOrEqual(3);
      const seconds = (site.requests.at(-1).at - startedAt) / 1000;
      expect(site.requests.length).toBeLessThanOrEqual(budget * (seconds + 1));

      // The line runs down whenever the workers fall behind, as on a busy machine.
      await eventually(async () => {
        const { body } = await registry.get('/v1/stats/crowded-hosts', { token: ADMIN_TOKEN });
        expect(body.items).toMatchObject([{ host: site.host, intervalSeconds: 1 }]);
        expect(body.items[0].effectiveIntervalSeconds).toBeGreaterThanOrEqual(3);
      });
      expect((await registry.get('/v1/stats/crowded-hosts')).status).toBe(401);
      expect((await registry.get('/v1/stats')).body.agents).toMatchObject({ live: agents });
      await registry.stop();
    },
    120_000,
  );

  it.concurrent(
    'share one probe a round if they name one endpoint, and need three failed probes to go down',
    async () => {
      const { site, registry, fewestChecks } = await startGateway(
        30,
        () => '/a2a',
        { ROLLCALL_CHECK_INTERVAL_SECONDS: '2' },
        1,
      );
      const probes = () => site.requests.filter(({ method }) => method === 'POST').length;
      await fewestChecks(3);
      expect(probes()).toBeLessThanOrEqual(5);

      let failures = 1;
      site.routes['/a2a'] = (...exchange) => (failures-- > 0 ? reply(500) : endpoint())(...exchange);
      await fewestChecks(6);
      const strips = (await registry.all('/v1/agents')).map(({ health }) => health.recent);
      expect(strips.filter((strip) => /d.*d/.test(strip))).toEqual([]);
      expect(failures).toBeLessThan(0);
      await registry.stop();
    },
    120_000,
  );

  it.concurrent(
    'cost that endpoint at most one probe a round from each worker',
    async () => {
      const env = { ROLLCALL_CHECK_INTERVAL_SECONDS: '2' };
      const { site, registry, checksPerAgent, fewestChecks } = await startGateway(30, () => '/a2a', env, 2);
      await fewestChecks(3);
      const probes = site.requests.filter(({ method }) => method === 'POST').length;
      // A round may have been probed and not yet stored.
      const rounds = Math.max(...(await checksPerAgent())) + 1;
      expect(probes).toBeLessThanOrEqual(2 * rounds);
      await registry.stop();
    },
    120_000,
  );
});
