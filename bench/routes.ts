// Every read route, page, A2A skill, MCP tool and command, as the registry grows.
// Arguments: the numbers of agents (100 10000 100000). `--only` takes a pattern for the reads' names.
import { parseArgs } from 'node:util';
import { Client } from 'undici';
import { NIL } from 'uuid';
import { startSite } from '../test/support/site.js';
import { commandsOf, timeCommand } from './routes/commands.js';
import { seedHistory } from './routes/history.js';
import { readsOf } from './routes/reads.js';
import { createResources, pickSamples } from './routes/samples.js';
import { figure, heading, startProduct } from './support/index.js';
import { seedAgents } from './support/seed-agents.js';

const TARGET_MS = 20;
const WARM_UP = { requests: 20, ms: 200 };
const MEASURED = { requests: 60, ms: 1000 };
/** CPU is counted in ticks of 10 ms, so less than this over a request is noise. */
const NOISE_MS = 2;

const { values, positionals } = parseArgs({
  options: { only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const sizes = positionals.length > 0 ? positionals.map(Number) : [100, 10_000, 100_000];

await using product = await startProduct({ workers: 0 });
const site = await startSite();
const resources = await createResources(product, site.origin).finally(site.stop);
const common = { authorization: `Bearer ${product.adminToken}`, 'content-type': 'application/json' };

/** One request after another. Gives how long each took and how large its answer was. */
async function repeat(client, { name, ask }, { requests, ms }, firstTurn) {
  const answers = [];
  for (const end = performance.now() + ms; answers.length < requests && performance.now() < end;) {
    const { path, query, headers, body, expected = '' } = ask(firstTurn + answers.length);
    const request = { path, query, method: body ? 'POST' : 'GET', headers: { ...common, ...headers } };
    const startedAt = performance.now();
    const response = await client.request({ ...request, body: JSON.stringify(body) });
    const text = await response.body.text();
    answers.push({ ms: performance.now() - startedAt, bytes: text.length });
    if (response.statusCode !== 200 || !text.includes(expected))
      throw new Error(`${name} answered ${response.statusCode}: ${text.slice(0, 500)}`);
  }
  return answers;
}

async function costOf(client, read) {
  await repeat(client, read, WARM_UP, MEASURED.requests);
  const { result: answers, cpuSeconds } = await product.measure(() => repeat(client, read, MEASURED, 0));
  const times = answers.map(({ ms }) => ms).sort((a, b) => a - b);
  return {
    p95Ms: times[Math.ceil(times.length * 0.95) - 1],
    cpuMs: (cpuSeconds * 1000) / answers.length,
    bytes: Math.max(...answers.map(({ bytes }) => bytes)),
  };
}

const isChosen = (name) => new RegExp(values.only).test(name);
const costs = new Map();
const commandTimes = new Map();
for (const [step, size] of sizes.entries()) {
  await product.stop('api');
  const first = sizes[step - 1] ?? 0;
  const [last] = await product.sql('SELECT id FROM agent ORDER BY id DESC LIMIT 1');
  await seedAgents(product.databaseUrl, size - first, { first });
  await seedHistory(product, last?.id ?? NIL);
  await product.start('api');

  const client = new Client(product.url);
  const samples = await pickSamples(product, resources);
  for (const read of (await readsOf(product, samples)).filter(({ name }) => isChosen(name)))
    costs.set(read.name, [...(costs.get(read.name) ?? []), await costOf(client, read)]);
  await client.close();
  for (const [name, args] of Object.entries(commandsOf(samples)).filter(([command]) => isChosen(command)))
    commandTimes.set(name, [...(commandTimes.get(name) ?? []), await timeCommand(product, args)]);
}

/** Whether the cost at the largest size is over twice what the smallest's and the size of the answer explain. */
function grows([smallest, ...others]) {
  const largest = others.at(-1) ?? smallest;
  return largest.cpuMs > 2 * smallest.cpuMs * Math.max(1, largest.bytes / smallest.bytes) + NOISE_MS;
}

const column = (text) => text.padStart(17);
heading(`${'p95 and CPU of a request in ms, by agents'.padEnd(44)}${sizes.map(String).map(column).join('')}`);
for (const [name, bySize] of costs) {
  const cells = bySize.map(({ p95Ms, cpuMs }) =>
    column(`${p95Ms.toFixed(1)} ${cpuMs.toFixed(1).padStart(6)}`),
  );
  console.log(`  ${name.padEnd(42)}${cells.join('')}${grows(bySize) ? '   grows' : ''}`);
}

heading('A command, from its start to its end, in ms');
for (const [name, times] of commandTimes)
  console.log(`  ${name.padEnd(42)}${times.map((ms) => column(ms.toFixed(0))).join('')}`);

const all = [...costs.values()];
const over = (cost) => all.filter((bySize) => bySize.some((each) => each[cost] > TARGET_MS)).length;
heading(`Of ${all.length} reads`);
figure(`Over ${TARGET_MS} ms at p95`, over('p95Ms'), { atMost: 0 });
figure(`Over ${TARGET_MS} ms of CPU`, over('cpuMs'), { atMost: 0 });
figure('Growing with the registry while their answer does not', all.filter(grows).length, { atMost: 0 });
