import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, say } from '#launcher/failure.js';

export type Role = 'api' | 'worker';

const STOP_TIMEOUT_MS = 30_000;
const RESTART_DELAY_MS = 1000;
const MAX_FAILED_RESTARTS = 10;

/** The built apps lie side by side in dist/apps. */
export const entryOf = (role: Role): string => join(import.meta.dirname, '..', role, 'main.js');

interface Supervision {
  env: NodeJS.ProcessEnv;
  /** Asks the role to finish its work and stop. */
  signal: AbortSignal;
  /** Called each time the role is up; the api tells its address. */
  onReady: (report: { url?: string }) => void;
}

/** Runs the role until its process ends, and tells whether it got as far as being ready. */
async function runOnce(role: Role, { env, signal, onReady }: Supervision): Promise<boolean> {
  // In a process group of its own, the role hears of Ctrl-C once, from us. It stops by itself if we are killed.
  const child = fork(entryOf(role), { env, detached: true });
  let wasReady = false;
  child.once('message', (report: { url?: string }) => {
    wasReady = true;
    onReady(report);
  });
  const stop = () => {
    child.kill('SIGTERM');
    setTimeout(() => child.kill('SIGKILL'), STOP_TIMEOUT_MS).unref();
  };
  signal.addEventListener('abort', stop);
  await once(child, 'exit').finally(() => signal.removeEventListener('abort', stop));
  return wasReady;
}

/** Keeps a role running until told to stop. One that has never been up is not retried: its fault will not pass. */
export async function superviseRole(role: Role, supervision: Supervision): Promise<void> {
  let restartsLeft = 0;
  while (!supervision.signal.aborted) {
    if (await runOnce(role, supervision)) restartsLeft = MAX_FAILED_RESTARTS;
    if (supervision.signal.aborted) return;
    if (restartsLeft === 0) throw new Failure(`The ${role} did not start; see above.`);
    restartsLeft -= 1;
    say(`The ${role} stopped unexpectedly; starting it again.`);
    await sleep(RESTART_DELAY_MS);
  }
}
