import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const IS_ROOT = process.getuid() === 0;

/** This machine's environment, less whatever would configure Rollcall or tie npm to the running script. */
const inherited = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(ROLLCALL_|NODE_ENV$|PORT$|(DATABASE|REDIS)_URL$|npm_(config_(local_)?prefix|package_))/.test(name),
  ),
);

export const machineEnv = { ...inherited, ROLLCALL_EMBEDDING_MODEL: 'off' };

export const run = (program, args, options = {}) =>
  promisify(execFile)(program, args, { env: machineEnv, maxBuffer: Infinity, ...options });

/** Tries `check` until it gives a truthy value without throwing. */
export async function until(check, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await check();
      if (result) return result;
      throw new Error(`Still not true after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(50);
  }
}

const started = [];
const folders = [];

/** Starts a program in a process group of its own and gathers all that it prints in `output`. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, { env: machineEnv, detached: true, ...options });
  const running = {
    pid: child.pid,
    output: '',
    /** The exit status, once the program and all that share its output are gone. */
    ended: once(child, 'close').then(([status, signal]) => status ?? signal),
    /** Signals the program alone. */
    kill(signal) {
      child.kill(signal);
      return running.ended;
    },
    /** Signals its whole group, as Ctrl-C in a terminal does. */
    interrupt() {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGINT');
      return running.ended;
    },
    async printed(pattern, timeoutMs?) {
      await until(() => pattern.test(running.output) || child.stdout.closed, timeoutMs).catch(
        () => undefined,
      );
      const match = pattern.exec(running.output);
      if (!match) throw new Error(`${program} never printed ${pattern}:\n${running.output}`);
      return match;
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (running.output += text));
  started.push(running);
  return running;
}

export const stopAll = () => Promise.all(started.splice(0).map((running) => running.interrupt()));

export function scratchFolder(mode = 0o755) {
  const folder = mkdtempSync(join(tmpdir(), 'rollcall-deployment-'));
  chmodSync(folder, mode);
  folders.push(folder);
  return folder;
}

export async function cleanUp() {
  await stopAll();
  await Promise.all(folders.splice(0).map((folder) => rm(folder, { recursive: true, force: true })));
}
