import { performance } from 'node:perf_hooks';

/** Being busy is noticed at once. A lull must last, since work comes in batches. */
const WINDOW_MS = { idle: 50, busy: 500 };
const BUSY_SHARE = 0.5;

let mark = performance.eventLoopUtilization();
let state: keyof typeof WINDOW_MS = 'idle';

/** Whether this process has lately been at work for most of the time. */
export function isEventLoopBusy(): boolean {
  const { idle, active, utilization } = performance.eventLoopUtilization(mark);
  if (idle + active >= WINDOW_MS[state]) {
    mark = performance.eventLoopUtilization();
    state = utilization > BUSY_SHARE ? 'busy' : 'idle';
  }
  return state === 'busy';
}
