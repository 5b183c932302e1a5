import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Redis } from 'ioredis';
import { until } from '../test/deployment/support/processes.js';
import { startRedis } from '../test/support/redis.js';
import { readGauges } from './soak/gauges.js';
import { CHANGING_EVERY, TOPICS } from './soak/site.js';
import { cardUrlOf, figure, heading, startProduct, startWeb } from './support/index.js';
import { levelling, mean, part } from './support/usage.js';

const { values } = parseArgs({
  options: {
    minutes: { type: 'string', default: '20' },
    agents: { type: 'string', default: '10000' },
    queue: { type: 'string', default: 'redis' },
  },
});
const [minutes, agents] = [Number(values.minutes), Number(values.agents)];
if (!(minutes >= 1 && agents >= CHANGING_EVERY && ['redis', 'postgres'].includes(values.queue))) {
  throw new Error(
    `Give --minutes of 1 or more, --agents of ${CHANGING_EVERY} or more, and --queue redis or postgres.`,
  );
}

const SAMPLE_MS = 3000;
const SEARCH_PAUSE_MS = 20;
const COLUMNS = 10;

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const columnsOf = (make) =>
  Array.from({ length: COLUMNS }, (_, index) => digits.format(make(index)).padStart(8)).join('');

/** Lists the agents at the usual interval, and then has every one due all the time. */
async function fill(product, { origins }) {
  const targets = Array.from({ length: agents }, (_, number) =>
    cardUrlOf(origins[Math.floor(number / 10)], number),
  );
  const { id } = await product.request('POST', '/v1/imports', { targets });
  await until(async () => (await product.request('GET', `/v1/imports/${id}`)).state === 'done', 600_000);
  await product.stop('worker');
  await product.sql('UPDATE check_state SET due_at = now()');
  await product.start('worker', { ROLLCALL_CHECK_INTERVAL_SECONDS: '1' });
}

/** Every other search is over A2A, which stores its task for a while. */
async function searchUntil(product, endsAt) {
  let count = 0;
  for (; Date.now() < endsAt; count += 1) {
    const q = `${TOPICS[count % TOPICS.length]} desk ${count % agents}`;
    const params = { message: { role: 'user', parts: [{ kind: 'text', text: q }] } };
    const { error } = await (count % 2 === 0
      ? product.request('GET', `/v1/search?${new URLSearchParams({ q })}`)
      : product.request('POST', '/a2a', { jsonrpc: '2.0', id: 1, method: 'message/send', params }));
    if (error) throw new Error(error.message);
    await sleep(SEARCH_PAUSE_MS);
  }
  return count;
}

async function sampleUntil(product, redis, endsAt) {
  const samples = [];
  while (Date.now() < endsAt) {
    samples.push(...(await readGauges(product, redis)));
    await sleep(SAMPLE_MS);
  }
  return Map.groupBy(samples, ({ name }) => name);
}

function judge(series) {
  console.log(
    `  ${'Mean up to minute'.padEnd(36)}${columnsOf((index) => (minutes * (index + 1)) / COLUMNS)}`,
  );
  let quiet = 0;
  for (const [name, samples] of series) {
    const readings = samples.map(({ value }) => value);
    const [{ slack }] = samples;
    if (Math.max(...readings) < slack) {
      quiet += 1;
      continue;
    }
    const { last, atMost } = levelling(readings);
    const isLevel = last <= atMost + slack;
    const course = columnsOf((index) => mean(part(readings, index, COLUMNS)));
    console.log(`  ${name.padEnd(36)}${course}   ${isLevel ? 'levels off' : 'STILL GROWS'}`);
    if (!isLevel) process.exitCode = 1;
  }
  console.log(`  ${quiet} other gauges stayed near nothing: tables under 1 MB, or fewer than 20 keys.`);
}

async function totalsOf(product) {
  const { checks, agents: byStatus } = await product.request('GET', '/v1/stats');
  const [{ events, changes }] = await product.sql(`
    SELECT (SELECT count(*) FROM event)::int AS events, (SELECT sum(revision) FROM agent)::int AS changes`);
  return { checks: checks.total, live: byStatus.live, events, changes };
}

await using stack = new AsyncDisposableStack();
const server = values.queue === 'redis' ? stack.adopt(await startRedis(), ({ stop }) => stop()) : undefined;
const redis = server && stack.adopt(new Redis(server.url), (client) => client.disconnect());
const site = new URL('soak/site.ts', import.meta.url);
const web = stack.use(await startWeb({ hosts: Math.ceil(agents / 10), site }));
const product = stack.use(await startProduct({ env: { REDIS_URL: server?.url } }));
await fill(product, web);

heading(
  `${agents.toLocaleString('en')} agents checked without pause for ${minutes} minutes, the queue in ${values.queue}`,
);
const [before, seconds] = [await totalsOf(product), 60 * minutes];
const endsAt = Date.now() + 1000 * seconds;
const [series, searches] = await Promise.all([
  sampleUntil(product, redis, endsAt),
  searchUntil(product, endsAt),
]);
const after = await totalsOf(product);

judge(series);
heading('Meanwhile');
figure('Checks a second', (after.checks - before.checks) / seconds);
figure('Changed cards a second', (after.changes - before.changes) / seconds, {
  atLeast: agents / CHANGING_EVERY / 10,
});
figure('Searches a second', searches / seconds);
figure('Events for each changed card', (after.events - before.events) / (after.changes - before.changes), {
  atMost: 1,
});
figure('Share of the agents that are live at the end', (100 * after.live) / agents, {
  unit: '%',
  atLeast: 100,
});
