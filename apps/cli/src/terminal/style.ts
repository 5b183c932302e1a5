import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

/** `styleText` adds nothing unless standard output is a terminal, and heeds NO_COLOR. */
const styled = (style: Style) => (text: string) => text && styleText(style, text);

export const bold = styled('bold');
export const dim = styled('dim');

const MEANINGS: [Style, string[]][] = [
  ['green', ['live', 'ready', 'done', 'active', 'verified', 'complete', 'delivered', 'replied', 'valid']],
  ['cyan', ['protected', 'advice']],
  ['yellow', ['unconfirmed', 'warning', 'pending', 'partial', 'empty', 'unverified']],
  ['red', ['broken', 'down', 'error', 'failed', 'disabled', 'revoked', 'expired', 'not-ready', 'invalid']],
];

/** A status, state or severity in the colour of its meaning. */
export function signal(word: string): string {
  const meaning = MEANINGS.find(([, words]) => words.includes(word));
  return meaning ? styled(meaning[0])(word) : word;
}

export const count = (value: number): string => String(value).replaceAll(/\B(?=(\d{3})+$)/g, ',');

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
] as const;

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? ['s', 1];
  return `${Math.round(seconds / size)} ${unit}`;
}

/** A time as its distance from now. */
export function when(time: string | null | undefined): string {
  if (!time) return '';
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (Math.abs(seconds) < 1) return 'now';
  return seconds < 0 ? `in ${duration(-seconds)}` : `${duration(seconds)} ago`;
}

/** An ISO time to the second, for logs. */
export const stamp = (time: string): string => time.replace(/\.\d+/, '');
