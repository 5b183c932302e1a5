import { spawnSync } from 'node:child_process';
import { Failure } from './failure.js';

/**
 * Runs npm without install scripts, which nothing that Rollcall uses needs.
 * @param {string[]} args
 * @param {string} cwd
 */
export function npm(args, cwd) {
  const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier', '--loglevel=error'];
  // These override what an enclosing npm leaves in the environment.
  const here = ['--prefix', '.', '--global=false', '--dry-run=false'];
  const { status, error } = spawnSync('npm', [...args, ...here, ...quiet], {
    cwd,
    stdio: ['ignore', process.stderr, process.stderr],
    shell: process.platform === 'win32',
  });
  if (status !== 0) {
    throw new Failure(`"npm ${args.join(' ')}" failed${error ? `: ${error.message}` : '; see above'}.`);
  }
}
