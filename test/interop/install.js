import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import envPaths from 'env-paths';

const javascript = {
  pinnedBy: ['package-lock.json'],
  steps: [['npm', 'ci', '--ignore-scripts', '--no-audit']],
};

const python = {
  pinnedBy: ['requirements.txt'],
  steps: [
    ['python3', '-m', 'venv', '--clear', 'venv'],
    [
      'venv/bin/python',
      '-m',
      'pip',
      'install',
      '--quiet',
      '--no-compile',
      '--requirement',
      'requirements.txt',
    ],
  ],
};

/** For each folder under peers/: the steps that install it, and the files that decide their result. */
const KITS = {
  javascript,
  generator: javascript,
  adk: python,
  schemathesis: python,
  'python-1': python,
  'python-0.3': python,
  go: { pinnedBy: ['go.sum', 'agent.go'], steps: [['go', 'build', '-buildvcs=false', '-o', 'agent']] },
};

const sourceOf = (kit) => join(import.meta.dirname, 'peers', kit);

/** Where a kit is installed: in the user's cache, under a name that changes with its pinned versions. */
export function folderOf(kit) {
  const hash = createHash('sha256');
  for (const file of KITS[kit].pinnedBy) hash.update(readFileSync(join(sourceOf(kit), file)));
  return join(
    envPaths('rollcall-interop', { suffix: '' }).cache,
    `${kit}-${hash.digest('hex').slice(0, 12)}`,
  );
}

async function installKit(kit) {
  const cwd = folderOf(kit);
  const marker = join(cwd, '.installed');
  await cp(sourceOf(kit), cwd, { recursive: true });
  if (existsSync(marker)) return;
  for (const [command, ...args] of KITS[kit].steps) {
    await promisify(execFile)(command, args, { cwd }).catch((error) => {
      throw error.code === 'ENOENT' ? new Error(`The interop suite needs ${command} on PATH.`) : error;
    });
  }
  await writeFile(marker, '');
}

export const installPeers = () => Promise.all(Object.keys(KITS).map(installKit));
