// npm run bench -- crawl [domains]
import { finished } from './crawl/imports.js';
import { hasCard } from './crawl/site.js';
import { figure, heading, measure, startProduct, startRemote, startWeb } from './support/index.js';

const domains = Number(process.argv[2] ?? 10_000);
/** Both sides first crawl this many other sites, so that neither is measured while it is being compiled. */
const WARM_UP = 1000;

await using web = await startWeb({
  hosts: WARM_UP + domains,
  site: new URL('crawl/site.ts', import.meta.url),
});
// At the default rate a host's budget is a real constraint, and so a real cost.
await using product = await startProduct({ env: { ROLLCALL_HOST_REQUESTS_PER_SECOND: '' } });
await using baseline = await startRemote(new URL('crawl/baseline.ts', import.meta.url));

async function runImport(sites) {
  const list = sites.map(({ origin }) => origin).join('\n');
  return finished(product, await product.request('POST', '/v1/imports', list));
}

async function requestsTo(origin) {
  const requests = await (await fetch(`${origin}/requests`)).json();
  return requests.map(
    ({ headers: { host: _host, connection: _connection, ...headers }, body, ...request }) => ({
      ...request,
      headers,
      body: body || undefined,
    }),
  );
}

const all = web.origins.map((origin, index) => ({ origin, script: hasCard(index) ? 0 : 1 }));
const [warmUp, sites] = [all.slice(0, WARM_UP), all.slice(WARM_UP)];
await runImport(warmUp);
const scripts = await Promise.all(web.origins.slice(0, 2).map(requestsTo));
await baseline.call('crawl', warmUp, scripts);

await web.takeCounts();
const ours = await product.measure(() => runImport(sites));
const ourCounts = await web.takeCounts();
const bare = await measure({ baseline: [baseline.pid] }, () => baseline.call('crawl', sites, scripts));
const bareCounts = await web.takeCounts();

const ourRate = ourCounts.requests / ours.cpuSeconds;
const bareRate = bareCounts.requests / bare.cpuSeconds;
const cards = sites.filter(({ script }) => script === 0).length;

heading(`A first crawl of ${domains} domains, 1% of them with a card`);
figure('Agents listed', ours.result.listed, { atLeast: cards });
figure('Requests', ourCounts.requests, { atMost: bareCounts.requests });
figure('Connections', ourCounts.connections);
figure('Time', ours.seconds, { unit: 's' });
for (const [part, seconds] of Object.entries(ours.cpuOf)) figure(`CPU of ${part}`, seconds, { unit: 's' });
figure('Requests per CPU-second', ourRate);
figure('Requests per CPU-second, bare loop', bareRate);
figure('Share of the bare loop', (100 * ourRate) / bareRate, { unit: '%', atLeast: 40 });
