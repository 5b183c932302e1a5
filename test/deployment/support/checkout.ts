import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './processes.js';

/** Copies the files that a commit would hold. */
export async function copyCheckout(folder) {
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const file of stdout.split('\0').filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, file), join(folder, file));
  }
}
