import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { root } from '../../bin/launcher/checkout.js';
import { machineEnv } from '../../test/deployment/support/processes.js';

const RUNS = 3;

/** The commands that only read, by name, each with its arguments. `--version` shows what starting one costs. */
export const commandsOf = ({ agent, lateAgent }) => ({
  '--version': ['--version'],
  search: ['search', 'find', 'a', 'cheap', 'flight'],
  'show <id>': ['show', agent.id],
  'show <name>': ['show', lateAgent.name],
  'show <card URL>': ['show', lateAgent.cardUrl],
  agents: ['agents'],
  status: ['status'],
  audit: ['audit'],
  ...Object.fromEntries(
    ['blocks', 'claims', 'imports', 'keys', 'sources', 'test-messages', 'webhooks'].map((name) => [
      `${name} list`,
      [name, 'list'],
    ]),
  ),
});

/** The median time from a command's start to its end, in ms. */
export async function timeCommand({ url, adminToken }, args) {
  const env = { ...machineEnv, ROLLCALL_URL: url, ROLLCALL_TOKEN: adminToken };
  const times = [];
  while (times.length < RUNS) {
    const startedAt = performance.now();
    await promisify(execFile)(process.execPath, [join(root, 'bin/rollcall.js'), ...args], { env }).catch(
      // No worker runs here, which `status` reports as a failure.
      (error) => error.stdout.includes('No worker is alive') || Promise.reject(error),
    );
    times.push(performance.now() - startedAt);
  }
  return times.sort((a, b) => a - b)[RUNS >> 1];
}
