import { randomInt } from 'node:crypto';

/**
 * A 64-bit hash of text, in two halves, taken one character at a time. It starts from a secret, so that no card can
 * choose a word with the hash of another.
 */
export const FIRST_HIGH = randomInt(2 ** 30);
export const FIRST_LOW = randomInt(2 ** 30);

export const nextHigh = (high: number, low: number, code: number): number =>
  Math.imul(high ^ code ^ (low >>> 15), 0x9e3779b1);

/** `high` is the one that has taken this character already. */
export const nextLow = (high: number, low: number, code: number): number =>
  Math.imul(low ^ code, 0x85ebca6b) ^ (high >>> 13);
