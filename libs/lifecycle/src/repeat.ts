import { setTimeout as sleep } from 'node:timers/promises';

interface Repetition {
  /** The pause between the end of one run and the start of the next. */
  everyMs: number;
  signal: AbortSignal;
  onError(this: void, error: unknown): void;
}

/** Runs `task` now and then again and again, whatever it throws. Resolves once aborted and idle. */
export async function repeat(
  task: () => Promise<unknown>,
  { everyMs, signal, onError }: Repetition,
): Promise<void> {
  while (!signal.aborted) {
    await task().catch(onError);
    await sleep(everyMs, undefined, { signal }).catch(() => undefined);
  }
}
