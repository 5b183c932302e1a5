import { performance } from 'node:perf_hooks';

const WINDOW_MS = 50;
const BUSY_SHARE = 0.5;

let mark = performance.eventLoopUtilization();
let wasBusy = false;

/** Whether this process was at work for most of the time between the last two times that it was asked, 50 ms or more apart. */
export function isEventLoopBusy(): boolean {
  const { idle, active, utilization } = performance.eventLoopUtilization(mark);
  if (idle + active < WINDOW_MS) return wasBusy;
  mark = performance.eventLoopUtilization();
  wasBusy = utilization > BUSY_SHARE;
  return wasBusy;
}
