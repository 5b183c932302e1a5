import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * Collects garbage when the heap has doubled. On a machine with memory to spare, V8 would wait until it is four times
 * what is in use, and the api keeps its whole index there. This bounds memory, and is not for speed.
 */
const GROWTH = '--heap-growing-percent=100';

/** Returning memory stops the process for a tenth of a second, so one that is in light use should seldom do it. */
const LOOK_EVERY_MS = 20_000;
/** The share of its time for which a process that counts as idle may work. */
const IDLE = 0.02;
const WORTH_RETURNING_BYTES = 8 * 2 ** 20;
/** The stop grows with the heap, so a larger one is left to V8. */
const MAX_HEAP_BYTES = 96 * 2 ** 20;

/** Keeps the heap near what it holds. After a burst of work, such as the start, V8 keeps over 100 MB of room for more. */
export function keepHeapSmall(): void {
  setFlagsFromString(GROWTH);
  setFlagsFromString('--expose-gc');
  // Only a context made after the flag has the function.
  const collect = runInNewContext('gc') as NodeJS.GCFunction;
  let restingBytes = 0;
  let lastLook = performance.eventLoopUtilization();
  setInterval(() => {
    const isIdle = performance.eventLoopUtilization(lastLook).utilization < IDLE;
    lastLook = performance.eventLoopUtilization();
    const { total_physical_size: held, used_heap_size: used } = getHeapStatistics();
    if (!isIdle || held < restingBytes + WORTH_RETURNING_BYTES || used > MAX_HEAP_BYTES) return;
    collect({ type: 'major', execution: 'sync', flavor: 'last-resort' });
    restingBytes = getHeapStatistics().total_physical_size;
  }, LOOK_EVERY_MS).unref();
}
