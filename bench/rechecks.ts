import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { WITH_MODEL } from '../test/support/models.js';
import { startFleet } from './support/fleet.js';
import { figure, heading, peakMegabytes, startProduct } from './support/index.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { agents: { type: 'string', default: '10000' }, rounds: { type: 'string', default: '5' } },
});
const [agents, rounds] = [Number(values.agents), Number(values.rounds)];

/** By then each process has given back the memory that its start took. */
const SETTLING_SECONDS = 45;
const IDLE_SECONDS = 30;
const count = (number) => number.toLocaleString('en');
const median = (items, valueOf) => items.toSorted((a, b) => valueOf(a) - valueOf(b))[items.length >> 1];

/** Rounds of the product and of the bare loop in turn, after one of each that reads robots.txt and warms the JIT. */
async function medianRounds(fleet, size, times) {
  const pairs = [];
  for (let round = 0; round <= times; round += 1) {
    const bare = await fleet.bareRound();
    await fleet.web.takeCounts();
    const own = await fleet.round();
    const { connections, requests } = await fleet.web.takeCounts();
    if (round === 0) continue;
    if (connections !== size || requests !== 2 * size) {
      throw new Error(`${size} checks made ${requests} requests on ${connections} connections.`);
    }
    pairs.push({ bare, own });
  }
  const { bare, own } = median(pairs, (pair) => pair.bare.cpuSeconds / pair.own.cpuSeconds);
  const perCheck = (label, seconds) => figure(label, (seconds / size) * 1e6, { unit: ' µs' });
  perCheck('Bare loop, CPU per check', bare.cpuSeconds);
  perCheck('Rollcall, CPU per check', own.cpuSeconds);
  for (const [name, seconds] of Object.entries(own.cpuOf)) perCheck(`  ${name}`, seconds);
  figure('Rollcall, checks a second', own.result.perSecond);
  return { share: bare.cpuSeconds / own.cpuSeconds, cpuPerCheck: own.cpuSeconds / size };
}

async function againstBareLoop({ tls, redis }) {
  heading(
    `${count(agents)} agents over ${tls ? 'TLS' : 'HTTP'}, the queue in ${redis ? 'Redis' : 'Postgres'}`,
  );
  await using fleet = await startFleet({ agents, tls, redis });
  const { share } = await medianRounds(fleet, agents, rounds);
  figure("Share of the bare loop's checks per CPU-second", 100 * share, {
    unit: '%',
    atLeast: tls ? 85 : 60,
  });
}

/** A gRPC address has no path, so a host's agents would share one probe. Here each has a host of its own. */
async function grpcAgainstJsonRpc() {
  const size = agents / 5;
  heading(`${count(size)} agents over HTTP, each on its own host`);
  const costs = [];
  for (const grpc of [false, true]) {
    await using fleet = await startFleet({ agents: size, grpc, perHost: 1 });
    await fleet.round();
    const seconds = [];
    while (seconds.length < rounds) {
      await fleet.web.takeCounts();
      seconds.push((await fleet.round()).cpuSeconds);
      const { requests } = await fleet.web.takeCounts();
      if (requests !== 2 * size) throw new Error(`${size} checks made ${requests} requests.`);
    }
    costs.push((median(seconds, Number) / size) * 1e6);
    figure(`CPU per check, by ${grpc ? 'gRPC' : 'JSON-RPC'}`, costs.at(-1), { unit: ' µs' });
  }
  figure('gRPC against JSON-RPC', costs[1] / costs[0], { unit: '×' });
}

async function hanging() {
  heading(`${count(agents)} agents that answer in 100 ms, and then with 2% of their hosts hanging`);
  await using fleet = await startFleet({ agents });
  const { web } = fleet;
  const hosts = web.origins.map((_, index) => index).filter((index) => index % 50 === 0);
  const healthy = agents - (hosts.length * agents) / web.origins.length;
  async function rateWith(hangingHosts, passing) {
    await web.behave({ delayMs: 100, hanging: hangingHosts });
    const rates = [];
    for (let round = 0; round < Math.min(rounds, 3); round += 1)
      rates.push((await fleet.round(passing)).result.perSecond);
    return median(rates, (rate) => rate);
  }
  await fleet.round();
  const [without, withHanging] = [await rateWith([], agents), await rateWith(hosts, healthy)];
  figure('Checks a second', without);
  figure('Checks a second of the healthy, while others hang', withHanging);
  figure('Share of their rate that the healthy keep', (100 * withHanging * agents) / healthy / without, {
    unit: '%',
    atLeast: 80,
  });
}

async function scale() {
  const costs = [];
  for (const size of [agents, 10 * agents]) {
    heading(`${count(size)} agents over HTTP, the queue in Postgres`);
    await using fleet = await startFleet({ agents: size });
    costs.push((await medianRounds(fleet, size, size === agents ? rounds : 1)).cpuPerCheck);
    const atMost = size === agents ? undefined : 600;
    figure("The worker's peak memory", peakMegabytes(fleet.product.pids('worker')[0]), {
      unit: 'MB',
      atMost,
    });
  }
  figure(`CPU per check, against that at ${count(agents)}`, costs[1] / costs[0], { unit: '×', atMost: 1.2 });
}

async function idle() {
  for (const redis of [false, true]) {
    heading(`Nothing to do, the queue in ${redis ? 'Redis' : 'Postgres'}`);
    await using product = await startProduct({ redis, env: WITH_MODEL });
    await sleep(SETTLING_SECONDS * 1000);
    const { cpuSeconds, cpuOf } = await product.measure(() => sleep(IDLE_SECONDS * 1000));
    figure('Share of one core', (100 * cpuSeconds) / IDLE_SECONDS, { unit: '%', atMost: 1 });
    for (const [name, seconds] of Object.entries(cpuOf))
      figure(`  ${name}`, (100 * seconds) / IDLE_SECONDS, { unit: '%' });
    const [{ connections }] = await product.sql(`
      SELECT count(*)::int - 1 AS connections FROM pg_stat_activity WHERE backend_type = 'client backend'`);
    figure('Connections to Postgres', connections);
  }
}

const CASES = {
  postgres: () => againstBareLoop({}),
  redis: () => againstBareLoop({ redis: true }),
  'tls-postgres': () => againstBareLoop({ tls: true }),
  'tls-redis': () => againstBareLoop({ tls: true, redis: true }),
  grpc: grpcAgainstJsonRpc,
  hanging,
  scale,
  idle,
};

const chosen = positionals.length > 0 ? positionals : Object.keys(CASES);
if (!chosen.every((name) => Object.hasOwn(CASES, name))) {
  throw new Error(`The cases are: ${Object.keys(CASES).join(', ')}.`);
}
for (const name of chosen) await CASES[name]();
