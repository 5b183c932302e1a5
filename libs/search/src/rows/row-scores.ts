import { withRoom } from '../column.js';
import { SHAPE_BITS } from './posting.js';

const BLOCK_BITS = 4;

/** Scores fall into 32 levels, of which the last is open at the top. */
const TOP_LEVEL = 31;
const LEVELS_PER_POINT = 48;
const levelOf = (score: number) => Math.min(TOP_LEVEL, (score * LEVELS_PER_POINT) | 0);

/** A score for every row, most of them zero. It is reused from one search to the next. */
export class RowScores {
  private values = new Float32Array(0);
  /** For each block of rows, a bit for each level that one has reached. A search for high scores skips the rest. */
  private levels = new Int32Array(0);

  /** Forgets every score and makes room for the rows below `bound`. */
  reset(bound: number): void {
    this.values = withRoom(this.values, bound).fill(0, 0, bound);
    this.levels = withRoom(this.levels, (bound >> BLOCK_BITS) + 1).fill(0);
  }

  get(row: number): number {
    return this.values[row]!;
  }

  add(row: number, amount: number): void {
    this.values[row]! += amount;
    this.levels[row >> BLOCK_BITS]! |= 1 << levelOf(this.get(row));
  }

  /**
   * Adds to each posting's row the gain for its shape, times `weight`. The loop calls no helper: V8 does not always
   * inline one here, and it then takes five times as long.
   */
  addAll(postings: Uint32Array, gains: Float32Array, weight: number): void {
    const { values, levels } = this;
    const shapeBits = SHAPE_BITS;
    for (let i = 0; i < postings.length; i++) {
      const row = postings[i]! >>> shapeBits;
      const score = values[row]! + weight * gains[postings[i]! & ((1 << shapeBits) - 1)]!;
      values[row] = score;
      levels[row >> BLOCK_BITS]! |= 1 << Math.min(TOP_LEVEL, (score * LEVELS_PER_POINT) | 0);
    }
  }

  /** The highest score among `count` rows in a run. */
  highest(first: number, count: number): number {
    let highest = 0;
    for (let row = first; row < first + count; row++) highest = larger(highest, this.values[row]!);
    return highest;
  }

  /** The first row in a range that scores more than `floor`, or else `to`. */
  nextAbove(floor: number, from: number, to: number): number {
    const { values, levels } = this;
    const level = levelOf(floor);
    for (let block = from >> BLOCK_BITS; block << BLOCK_BITS < to; block++) {
      if (levels[block]! >>> level === 0) continue;
      const end = Math.min(to, (block + 1) << BLOCK_BITS);
      for (let row = Math.max(from, block << BLOCK_BITS); row < end; row++)
        if (values[row]! > floor) return row;
    }
    return to;
  }
}

/** `Math.max` without its branches, which on scores are mispredicted half the time. */
export function larger(a: number, b: number): number {
  return (a + b + Math.abs(a - b)) / 2;
}
