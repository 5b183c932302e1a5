const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export const count = (amount: number): string => whole.format(amount);

export const counted = (amount: number, one: string, many = `${one}s`): string =>
  `${count(amount)} ${amount === 1 ? one : many}`;

/** Rounded down, so that 100% means all. */
export const percent = (share: number): string => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

export const milliseconds = (amount: number): string => `${count(amount)} ms`;

/** In the largest unit of which there are at least two. */
export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ['second', 1];
  return counted(Math.round(seconds / size), unit);
}

export function relativeTime(at: string, now = Date.now()): string {
  const seconds = (now - Date.parse(at)) / 1000;
  if (Math.abs(seconds) < 10) return 'just now';
  return seconds > 0 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
}

export const utcTime = (at: string): string => `${at.slice(0, 10)} ${at.slice(11, 16)} UTC`;
