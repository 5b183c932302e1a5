import { withRoom } from '../column.js';
import type { TermReader } from './term-reader.js';

/** What a card's description and skills show when read as a whole. */
export interface Wording {
  /** Equal for cards that use the same words, in whatever order and with whatever numbers. */
  likeness: number;
  /** From 0 to 1, and below 1 for a card that repeats itself more than prose does. */
  variety: number;
}

/** Prose of n words has at least n to this power of different ones (Heaps' law). */
const LEAST_GROWTH = 0.65;

/** By term: whether the card being read has used it. */
let used = new Uint8Array(0);

/** Numbers are left out, being the cheapest way to make a copy differ. */
export function wordingOf(texts: number[][], reader: TermReader): Wording {
  let [likeness, distinct, length] = [0, 0, 0];
  for (const ids of texts) {
    length += ids.length;
    for (const id of ids) {
      if (id >= used.length) used = withRoom(used, id + 1);
      if (used[id] === 1 || reader.hasDigit(id)) continue;
      used[id] = 1;
      likeness += scatter(id);
      distinct++;
    }
  }
  for (const ids of texts) for (const id of ids) used[id] = 0;
  return { likeness, variety: Math.min(1, (distinct + 1) / length ** LEAST_GROWTH) };
}

/** Mixes the bits, so that different sets of numbers have different sums. */
function scatter(id: number): number {
  const once = Math.imul(id + 1, 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
