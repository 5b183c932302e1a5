import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startAgent } from '../support/agent.js';
import { stopSites } from '../support/site.js';
import { copyCheckout } from './support/checkout.js';
import { cleanUp, machineEnv, ROOT, run, scratchFolder, start } from './support/processes.js';

const INSTALL_MS = 600_000;

/** Install scripts run, as they do for a user, but none may reach beyond the package registry. */
const env = {
  ...machineEnv,
  ONNXRUNTIME_NODE_INSTALL: 'skip',
  DO_NOT_TRACK: '1',
  npm_config_prefer_offline: 'true',
};

let repository;

beforeAll(async () => {
  repository = scratchFolder();
  await copyCheckout(repository);
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '.'], [...author, 'commit', '--message=Test']]) {
    await run('git', args, { cwd: repository });
  }
});
afterAll(() => Promise.all([cleanUp(), stopSites()]), INSTALL_MS);

/** Packing builds, which this checkout's tools can do: the git install already shows that they install. */
async function pack() {
  symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
  const { stdout } = await run('npm', ['pack', '--silent'], { cwd: repository, env });
  return join(repository, stdout.trim());
}

it.concurrent.each([
  ['npm pack', pack],
  ['a git URL', () => `git+file://${repository}`],
])(
  'installed from %s into an empty folder, it lists an agent and finds it',
  async (_, source) => {
    const cwd = scratchFolder();
    await run('npm', ['install', '--prefix', '.', '--no-audit', '--no-fund', await source()], { cwd, env });
    const unwanted = ['a2a-rollcall/libs', 'a2a-rollcall/node_modules/jest', 'jest', '@nestjs/cli'];
    expect(unwanted.filter((path) => existsSync(join(cwd, 'node_modules', path)))).toEqual([]);

    const user = { cwd, env: { ...env, ROLLCALL_DATA_DIR: join(cwd, 'data') } };
    const rollcall = async (...args) => (await run('node_modules/.bin/rollcall', args, user)).stdout;
    const registry = start('npx', ['--no', 'rollcall', 'serve', '--local', '--port', '0'], user);
    const [, url] = await registry.printed(/running at (\S+),/);
    const { origin } = await startAgent();
    expect(await rollcall('validate', origin)).toContain('is valid');
    expect(await rollcall('submit', origin)).toContain('1 agent listed, 1 working.');
    expect(await rollcall('search', 'parcel')).toMatch(/live +Parcel Tracker/);
    expect((await fetch(`${url}/docs`)).status).toBe(200);

    await registry.kill('SIGTERM');
    expect(existsSync(join(cwd, 'data/postgres/postmaster.pid'))).toBe(false);
  },
  INSTALL_MS,
);
