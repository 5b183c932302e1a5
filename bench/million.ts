// npm run bench -- million [domains]
import { setTimeout as sleep } from 'node:timers/promises';
import { startDns } from '../test/support/dns.js';
import { hasCard } from './crawl/site.js';
import { domainOf, hangs, numberOf } from './million/site.js';
import { figure, heading, startProduct, startWeb } from './support/index.js';
import { levelling, residentMegabytes } from './support/usage.js';

const domains = Number(process.argv[2] ?? 1_000_000);
const ADDRESSES = 251;
const SAMPLE_MS = 1000;
/** The checks that the killed worker held wait for their lease of 15 seconds to run out. */
const MAX_LATE_SECONDS = 20;
/** The api's index holds every listed agent, at about this much each, as the search benchmark finds. */
const INDEXED_AGENT_MB = 0.01;

await using web = await startWeb({ hosts: ADDRESSES, site: new URL('million/site.ts', import.meta.url) });
const servers = web.origins.map((origin) => new URL(origin));
const serverOf = (number) => servers[number % ADDRESSES];
await using stack = new AsyncDisposableStack();
const dns = stack.adopt(await startDns(), ({ stop }) => void stop());
dns.addresses = new Proxy({}, { get: (_, name) => serverOf(numberOf(name))?.hostname });

await using product = await startProduct({
  redis: true,
  workers: 2,
  env: {
    ROLLCALL_DNS_SERVERS: dns.server,
    ROLLCALL_HOST_REQUESTS_PER_SECOND: '',
    ROLLCALL_CHECK_INTERVAL_SECONDS: '60',
  },
});
const [survivor] = product.pids('worker');

async function sample(id) {
  const [{ finished, lateSeconds }] = await product.sql(
    `SELECT finished, (SELECT extract(epoch FROM now() - min(due_at))::float8 FROM check_state) AS "lateSeconds"
     FROM import WHERE id = $1`,
    [id],
  );
  const megabytes = { api: residentMegabytes(product.pids('api')[0]), worker: residentMegabytes(survivor) };
  return { finished, lateSeconds, megabytes, seconds: performance.now() / 1000 };
}

const numbers = Array.from({ length: domains }, (_, number) => number);
const list = numbers.map((number) => `http://${domainOf(number)}:${serverOf(number).port}`).join('\n');
const { id } = await product.request('POST', '/v1/imports', list);

const samples = [await sample(id)];
async function followUntil(finished) {
  while (samples.at(-1).finished < finished) {
    await sleep(SAMPLE_MS);
    samples.push(await sample(id));
  }
}
await followUntil(domains / 2);
await product.killLast('worker');
await product.start('worker');
await followUntil(domains);

// The last domains that hang are waited for with nothing else to do, which says nothing of the rate.
const reached = (tenths) =>
  samples.find(({ finished }) => finished >= domains * Math.min(tenths / 10, 0.999));
const rates = Array.from({ length: 10 }, (_, tenth) => {
  const [from, to] = [reached(tenth), reached(tenth + 1)];
  return (to.finished - from.finished) / (to.seconds - from.seconds);
});
const { failed } = await product.request('GET', `/v1/imports/${id}`);
const { agents } = await product.request('GET', '/v1/stats');

heading(`${domains.toLocaleString('en')} domains on two workers and Redis; one worker is killed halfway`);
figure('Time', (samples.at(-1).seconds - samples[0].seconds) / 60, { unit: 'min' });
figure('Live agents', agents.live, { atLeast: numbers.filter(hasCard).length });
figure('Domains that could not be read', failed, { atMost: numbers.filter(hangs).length });
rates.forEach((rate, tenth) => figure(`Domains a second, tenth ${tenth + 1}`, rate));
figure("The last tenth's rate, against the first's", (100 * rates[9]) / rates[0], { unit: '%', atLeast: 80 });
figure('The latest that any recheck was', Math.max(...samples.map(({ lateSeconds }) => lateSeconds)), {
  unit: 's',
  atMost: MAX_LATE_SECONDS,
});
const growth = { api: (INDEXED_AGENT_MB * agents.live) / 3, worker: 0 };
for (const role of ['api', 'worker']) {
  const { middle, last, atMost } = levelling(samples.map(({ megabytes }) => megabytes[role]));
  figure(`Memory of the ${role}, middle third`, middle, { unit: 'MB' });
  figure(`Memory of the ${role}, last third`, last, { unit: 'MB', atMost: atMost + growth[role] });
}
