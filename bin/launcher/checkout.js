import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Failure, say } from './failure.js';
import { npm } from './npm.js';

export const root = fileURLToPath(new URL('../..', import.meta.url));

const SOURCE_FOLDERS = ['apps', 'libs', 'bin', 'prisma'];
const SOURCE_FILES = [
  'package.json',
  'package-lock.json',
  'nest-cli.json',
  'rspack.config.js',
  'tsconfig.json',
];
const BUILD_STAMP = join(root, 'dist/sources.sha256');

/** An installed package and the image hold no source: they come installed and built. */
const isCheckout = existsSync(join(root, 'apps'));

/**
 * @param {string} path
 * @returns {Record<string, { version?: string, optional?: boolean, devOptional?: boolean }>}
 */
function lockedPackages(path) {
  return JSON.parse(readFileSync(join(root, path), 'utf8')).packages;
}

function isInstalled() {
  const modules = join(root, 'node_modules');
  // A linked folder is shared with other checkouts, and installing would empty it under them.
  if (existsSync(modules) && lstatSync(modules).isSymbolicLink()) return true;
  // npm writes this record last, so an install that was cut short has none.
  if (!existsSync(join(modules, '.package-lock.json'))) return false;
  const installed = lockedPackages('node_modules/.package-lock.json');
  return Object.entries(lockedPackages('package-lock.json')).every(
    ([path, { version, optional, devOptional }]) =>
      path === '' || (path in installed ? installed[path]?.version === version : optional || devOptional),
  );
}

export function installIfStale() {
  if (!isCheckout || isInstalled()) return;
  say('Installing dependencies; this takes about a minute.');
  npm(['ci', '--include=dev'], root);
}

function sourceFingerprint() {
  const nested = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
  );
  const hash = createHash('sha256');
  for (const path of [...SOURCE_FILES, ...nested].sort()) {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isFile() && !path.endsWith('.spec.ts'))
      hash.update(`${path} ${stats.size} ${stats.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

export function build() {
  const fingerprint = sourceFingerprint();
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  const apps = Object.keys(JSON.parse(readFileSync(join(root, 'nest-cli.json'), 'utf8')).projects);
  const nest = ['node_modules/@nestjs/cli/bin/nest.js', 'build', ...apps];
  const { status, stdout, stderr } = spawnSync(process.execPath, nest, { cwd: root, encoding: 'utf8' });
  if (status !== 0) throw new Failure(`The build failed:\n${stdout}${stderr}`);
  writeFileSync(BUILD_STAMP, fingerprint);
}

export function buildIfStale() {
  if (!isCheckout) return;
  if (existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === sourceFingerprint()) return;
  say('Building.');
  build();
}
