// What each page costs to serve, in CPU of the api and Postgres, and to load with an empty cache.
// Arguments: the number of agents (100,000) and of requests for each page (200).
import { Client } from 'undici';
import { eventually } from '../test/support/registry.js';
import { CARD_PATH, startSite, stopSites } from '../test/support/site.js';
import { card10, endpoint, serveCard } from '../test/support/agent.js';
import { figure, heading, startProduct } from './support/index.js';
import { seedAgents } from './support/seed-agents.js';
import { syntheticCard } from './support/synthetic-cards.js';

const [agents = 100_000, requests = 200] = process.argv.slice(2).map(Number);
const SKILLS = 260;
const VERSIONS = 20;
const DAYS = 365;

/** Each release rewords a tenth of the skills. Some lack tags, so that there are findings to place. */
function skillsOf(release) {
  return Array.from({ length: SKILLS }, (_, number) => {
    const { description, skills } = syntheticCard(number).card;
    const note = number % 10 === 0 ? ` Release ${release}.` : '';
    const tags = number % 50 === 49 ? undefined : skills[0].tags;
    return { ...skills[0], id: `skill-${number}`, description: description + note, tags };
  });
}

/** Lists an agent with many skills and a full history, and gives its id and a report on it. */
async function listLargeAgent(product) {
  let release = 1;
  const card = (site) => card10(site.url('/a2a'), { skills: skillsOf(release) });
  const site = await startSite({ [CARD_PATH]: serveCard(card), '/a2a': endpoint() });
  const report = await product.request('POST', '/v1/submissions?wait=60', { target: site.origin });
  const [{ id }] = report.agents;
  while (release < VERSIONS) {
    release += 1;
    await eventually(async () => {
      await product.sql('UPDATE check_state SET due_at = now() WHERE id = $1 AND lease IS NULL', [id]);
      const [{ revision }] = await product.sql('SELECT revision FROM agent WHERE id = $1', [id]);
      if (revision < release) throw new Error('The new version has not been read.');
    });
  }
  return { id, reportId: report.id, kilobytes: JSON.stringify(card(site)).length / 1000 };
}

/** Has the worker count the agents, and copies that to each day of the past year. Gives the seconds until the next. */
async function takeCensus(product) {
  await product.sql('DELETE FROM census');
  const taken = 'SELECT extract(epoch FROM stale_at - taken_at)::float8 AS seconds FROM census';
  const seconds = await eventually(async () => (await product.sql(taken))[0].seconds, { timeoutMs: 300_000 });
  await product.sql(`INSERT INTO census (day, counts, taken_at, stale_at)
    SELECT (day::date - back)::text, counts, taken_at, stale_at FROM census, generate_series(1, ${DAYS}) back`);
  return seconds;
}

await using product = await startProduct({ api: false, workers: 1 });
await product.stop('worker');
await seedAgents(product.databaseUrl, agents);
await product.start('api');
await product.start('worker');
const large = await listLargeAgent(product);
const censusSeconds = await takeCensus(product);
// In this order: a worker that cannot reach one site tries others, and the seeded ones do not exist.
await product.stop('worker');
await stopSites();

const { items: some } = await product.request('GET', '/v1/agents?limit=100');
const need = (number) => syntheticCard(number).card.description.split(' ').slice(0, 6).join(' ');

/** The path of each page's request `number`. */
const PAGES = {
  'Search, browsing': () => '/',
  'Search, a need': (number) => `/?${new URLSearchParams({ q: need(number) })}`,
  'Search, filtered': () => '/?status=all&protocolVersion=0.3',
  Agent: (number) => `/agents/${some[number % some.length].id}`,
  'Large agent': () => `/agents/${large.id}`,
  'Large agent, skills': () => `/agents/${large.id}/skills`,
  'Large agent, versions': () => `/agents/${large.id}/versions`,
  'Large agent, card': () => `/agents/${large.id}/card`,
  'Large agent, report': () => `/reports/${large.reportId}`,
  Overview: () => '/overview',
  Operator: () => '/operator',
  Submit: () => '/submit',
};

const client = new Client(product.url);
async function get(path) {
  const headers = { accept: 'text/html', authorization: `Bearer ${product.adminToken}` };
  const { statusCode, body } = await client.request({ method: 'GET', path, headers });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}.`);
  return text;
}

/** One request after another, so that no two share a round trip to Postgres. Gives the longest page. */
async function round(pathOf, first) {
  let longest = '';
  for (let number = first; number < first + requests; number += 1) {
    const page = await get(pathOf(number));
    if (page.length > longest.length) longest = page;
  }
  return longest;
}

async function kilobytesToLoad(page) {
  const paths = new Set(page.match(/(?<=(?:src="|href="(?=\/assets\/)))\/[^"]+/g));
  const files = await Promise.all([...paths].map(get));
  return Buffer.byteLength(page + files.join('')) / 1000;
}

const costs = [];
for (const [name, pathOf] of Object.entries(PAGES)) {
  await round(pathOf, requests);
  const { result, cpuSeconds } = await product.measure(() => round(pathOf, 0));
  costs.push({ name, cpuMs: (cpuSeconds * 1000) / requests, kilobytes: await kilobytesToLoad(result) });
}
await client.close();

heading(`CPU of the api and Postgres for one page among ${agents} agents, mean of ${requests}`);
for (const { name, cpuMs } of costs) figure(name, cpuMs, { unit: 'ms', atMost: 10 });
heading('Size with the stylesheet, script and images, uncompressed');
for (const { name, kilobytes } of costs) figure(name, kilobytes, { unit: 'kB', atMost: 100 });
heading('Behind the pages');
figure(`The large agent's card: ${SKILLS} skills, ${VERSIONS} versions`, large.kilobytes, { unit: 'kB' });
figure('Time from one census to the next', censusSeconds / 60, { unit: 'minutes' });
