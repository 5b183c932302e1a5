import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildIfStale, root } from '../../bin/launcher/checkout.js';

const running = new Set();

/** Runs the built `rollcall` in a folder of its own, with no settings but `env`. */
export function commandLine(env = {}) {
  buildIfStale();
  const folder = mkdtempSync(join(tmpdir(), 'rollcall-command-'));

  /** Gives `{stdout, stderr}` as they grow, and `ended`, which adds the exit `code`. */
  function start(args, { input = '', ...more } = {}) {
    const child = spawn(process.execPath, [join(root, 'bin/rollcall.js'), ...args], {
      cwd: folder,
      env: { ROLLCALL_DATA_DIR: folder, ...env, ...more },
    });
    running.add(child);
    child.stdin.on('error', () => undefined).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    return { child, output, ended: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }
  const run = (args, options?) => start(args, options).ended;

  return {
    start,
    run,
    /** What a command that must succeed prints. */
    async text(args, options?) {
      const { code, stdout, stderr } = await run(args, options);
      if (code !== 0) throw new Error(`rollcall ${args.join(' ')} ended with ${code}:\n${stdout}${stderr}`);
      return stdout;
    },
    write: (name, content) => writeFileSync(join(folder, name), content),
    cleanUp() {
      for (const child of running) child.kill();
      rmSync(folder, { recursive: true });
    },
  };
}
