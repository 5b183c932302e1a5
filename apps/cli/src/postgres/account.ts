import { spawn, type ChildProcess } from 'node:child_process';
import { chownSync, closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';

const NOBODY = 65_534;

/** Postgres refuses to run as root, so root runs it as `nobody`. Anyone else runs it as themselves. */
export const account = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export function handOver(path: string): void {
  if (account) chownSync(path, account.uid, account.gid);
}

/**
 * Starts one of Postgres's programs on a cluster folder. `args` is given the path by which the program
 * reaches that folder: `nobody` may not cross a private parent such as /root, but can use an open descriptor.
 */
export function spawnOnCluster(
  program: string,
  cluster: string,
  args: (clusterPath: string) => string[],
  output: number | 'pipe',
): ChildProcess {
  const descriptors = account && process.platform === 'linux' ? [openSync(cluster, 'r')] : [];
  try {
    return spawn(program, args(descriptors.length > 0 ? '/proc/self/fd/3' : cluster), {
      ...account,
      cwd: dirname(program),
      // The user's PG* variables, and a locale that may not be installed, must not reach our server.
      env: { PATH: process.env.PATH, LC_ALL: 'C' },
      stdio: ['ignore', 'ignore', output, ...descriptors],
      // Ctrl-C goes to the whole process group, but the database has to outlast those who write to it.
      detached: true,
    });
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}
