import { randomUUID } from 'node:crypto';
import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '#launcher/download.js';
import type { Submission } from '@app/intake';
import { RestClient } from '../client/rest-client.js';
import { configure } from '../configuration.js';
import { runRegistry, stopSignal } from '../service/registry.js';
import { serveSamples } from './samples.js';

async function listSamples(url: string, token: string): Promise<void> {
  const registry = new RestClient(url, token);
  const targets = await serveSamples();
  const submissions = await Promise.all(
    targets.map((target) => registry.call<Submission>('POST', '/v1/submissions', { target, wait: 60 })),
  );
  const agents = submissions.flatMap((submission) => submission.agents);

  process.stdout.write(`
Rollcall is running at ${url}, with these sample agents:

${agents.map(({ name, health }) => `  ${health.status.padEnd(12)}${name}`).join('\n')}

  Working agents that refund  curl '${url}/v1/search?q=refund'
  Why one is left out         curl '${url}/v1/agents?status=broken'

For the rollcall command, with the admin token:
  export ROLLCALL_URL=${url}
  export ROLLCALL_TOKEN=${token}

Ctrl-C stops the demo and deletes its data.
`);
}

/** The models outlive the demo's data, so that only the first run downloads them. */
async function linkModels(dataDir: string): Promise<void> {
  const models = join(cacheFolder(), 'demo-models');
  await mkdir(models, { recursive: true });
  await symlink(models, join(dataDir, 'models'));
}

export async function runDemo({ port }: { port?: string }): Promise<void> {
  const signal = stopSignal();
  const token = randomUUID();
  // Sample agents must never reach a real database or queue that the environment names.
  const env = { ...process.env, DATABASE_URL: '', REDIS_URL: '', ROLLCALL_ADMIN_TOKEN: token };
  const dataDir = await mkdtemp(join(tmpdir(), 'rollcall-demo-'));
  try {
    const configuration = configure({ local: true, port, dataDir }, env);
    if (configuration.settings.embeddingModels.length > 0) await linkModels(dataDir);
    await runRegistry(configuration, { signal, onReady: (url) => listSamples(url, token) });
  } finally {
    await rm(dataDir, { recursive: true, force: true });
  }
}
