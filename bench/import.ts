// npm run bench -- import [targets]
import { setTimeout as sleep } from 'node:timers/promises';
import { finished } from './crawl/imports.js';
import { figure, heading, peakMegabytes, startProduct, startWeb } from './support/index.js';

const count = Number(process.argv[2] ?? 1_000_000);
const HOSTS = 2000;

await using web = await startWeb({ hosts: HOSTS, site: new URL('crawl/site.ts', import.meta.url) });
await using product = await startProduct();

async function millisecondsOf(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** The slowest answer of the api while `work` goes on. */
async function longestStall(work) {
  const ended = work.then(() => true);
  let longest = 0;
  do longest = Math.max(longest, await millisecondsOf(() => product.request('GET', '/healthz')));
  while (!(await Promise.race([ended, sleep(20)])));
  return longest;
}

const submit = (target) =>
  millisecondsOf(() => product.request('POST', '/v1/submissions?wait=60', { target }));
const importOne = (target) =>
  millisecondsOf(async () => finished(product, await product.request('POST', '/v1/imports', target)));

// Every hundredth host has an agent, and is kept out of the large import.
const crowd = web.origins.filter((_, index) => index % 100 > 0);
const rows = Array.from({ length: count }, (_, n) => `${n + 1},${crowd[n % crowd.length]}/${n}.json`);
const csv = `rank,url\n${rows.join('\n')}`;

await submit(web.origins[0]);
const alone = { submission: await submit(web.origins[100]), import: await importOne(web.origins[200]) };
const upload = product.measure(() => product.request('POST', '/v1/imports', csv));
const stall = await longestStall(upload);
const { result, seconds, cpuOf } = await upload;
await sleep(3000);
const during = { submission: await submit(web.origins[300]), import: await importOne(web.origins[400]) };

heading(`An import of ${count} targets on ${crowd.length} hosts`);
figure('Targets accepted', result.total, { atLeast: count });
figure('Time to accept them', seconds, { unit: 's' });
for (const part of ['api', 'postgres']) figure(`CPU of ${part}`, cpuOf[part], { unit: 's' });
figure('Slowest answer of the api meanwhile', stall, { unit: 'ms' });
figure('Peak memory of the api', await peakMegabytes(product.pids('api')[0]), { unit: 'MB' });
for (const work of ['submission', 'import']) {
  figure(`A single ${work}, alone`, alone[work], { unit: 'ms' });
  figure(`A single ${work}, while the large import runs`, during[work], { unit: 'ms' });
}
figure('Targets crawled by then', (await product.request('GET', `/v1/imports/${result.id}`)).finished);
