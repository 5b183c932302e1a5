import { readFileSync } from 'node:fs';

/** USER_HZ, which is 100 wherever Linux runs Node. */
const TICKS_PER_SECOND = 100;

/** A process may end between two reads. */
function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return '';
    throw error;
  }
}

const childrenOf = (pid) => readProc(`${pid}/task/${pid}/children`).split(' ').filter(Boolean);

/** A process and all its descendants. */
export const familyOf = (pid) => [pid, ...childrenOf(pid).flatMap(familyOf)];

export const commandOf = (pid) => readProc(`${pid}/cmdline`).replaceAll('\0', ' ');

/** The CPU that a process and all its descendants have used, those that have ended included. See proc_pid_stat(5). */
export function cpuSeconds(pid) {
  const fields = readProc(`${pid}/stat`).split(') ').at(-1).split(' ');
  const ticks = fields.slice(11, 15).map(Number);
  return sum(ticks) / TICKS_PER_SECOND + sum(childrenOf(pid).map(cpuSeconds));
}

export const residentMegabytes = (pid) => megabytesIn(readProc(`${pid}/status`), 'VmRSS');
/** The most memory that a process has had resident. */
export const peakMegabytes = (pid) => megabytesIn(readProc(`${pid}/status`), 'VmHWM');

const megabytesIn = (text, field) => (new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024;

/** Resident memory, with each page divided among all the processes that map it. See proc_pid_smaps(5). */
export const proportionalMegabytes = (pids, field = 'Pss') =>
  sum(pids.map((pid) => megabytesIn(readProc(`${pid}/smaps_rollup`), field)));

/**
 * The same, but other programs take no share of a file such as Node's own. Each mapping of a file counts once, with
 * as much as any of the processes has resident.
 */
export function unsharedMegabytes(pids) {
  const files = new Map();
  for (const mapping of pids.flatMap((pid) => readProc(`${pid}/smaps`).split(/^(?=[\da-f]+-)/m))) {
    const [, , offset, , , path = ''] = mapping.split(/\s+/, 6);
    // Shared memory has such names, and is counted with what is in no file.
    if (!/^\/(?!dev\/|SYSV)/.test(path)) continue;
    const resident = megabytesIn(mapping, 'Rss') - megabytesIn(mapping, 'Anonymous');
    files.set(path + offset, Math.max(resident, files.get(path + offset) ?? 0));
  }
  return proportionalMegabytes(pids) - proportionalMegabytes(pids, 'Pss_File') + sum([...files.values()]);
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const mean = (numbers) => sum(numbers) / numbers.length;

/** One of so many equal parts of a series. */
export const part = (items, index, parts) =>
  items.slice(Math.floor((items.length * index) / parts), Math.floor((items.length * (index + 1)) / parts));

/** The means of a series' middle and last thirds. It has levelled off if the last is no more than `atMost`. */
export function levelling(readings) {
  const [middle, last] = [mean(part(readings, 1, 3)), mean(part(readings, 2, 3))];
  return { middle, last, atMost: 1.1 * middle };
}

/**
 * Runs `work`, and gives its result, the time it took, and the CPU that each named group of processes used
 * meanwhile, such as `{ worker: [pid, pid], postgres: [pid] }`.
 */
export async function measure(groups, work) {
  const read = () => Object.values(groups).map((pids) => sum(pids.map(cpuSeconds)));
  const [before, startedAt] = [read(), performance.now()];
  const result = await work();
  const seconds = (performance.now() - startedAt) / 1000;
  const used = read().map((after, index) => after - before[index]);
  const cpuOf = Object.fromEntries(Object.keys(groups).map((name, index) => [name, used[index]]));
  return { result, seconds, cpuSeconds: sum(used), cpuOf };
}
