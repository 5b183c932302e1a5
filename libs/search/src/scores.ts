import { withRoom } from './column.js';

/**
 * Positive scores for some of the numbers below a bound. It is reused from one search to the next, so that a
 * search allocates little and pays only for what it matches.
 */
export class Scores {
  private values = new Float32Array(0);
  private scored = new Int32Array(0);
  private count = 0;

  /** Forgets every score and makes room for the numbers below `bound`. */
  reset(bound: number): this {
    const { values, scored, count } = this;
    if (count > values.length / 16) values.fill(0);
    else for (let i = 0; i < count; i++) values[scored[i]!] = 0;
    this.count = 0;
    this.values = withRoom(values, bound);
    this.scored = withRoom(scored, bound);
    return this;
  }

  /** Zero for a number that has no score. */
  get(key: number): number {
    return this.values[key]!;
  }

  add(key: number, amount: number): void {
    this.raise(key, this.get(key) + amount);
  }

  /** Keeps the higher of the present score and this one. */
  raise(key: number, score: number): void {
    const before = this.values[key]!;
    if (score <= before) return;
    if (before === 0) this.scored[this.count++] = key;
    this.values[key] = score;
  }

  /** The numbers that have a score, valid until the next reset. */
  keys(): Int32Array {
    return this.scored.subarray(0, this.count);
  }
}
