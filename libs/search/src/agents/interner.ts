import { withRoom } from '../column.js';
import { Lexicon } from '../lexicon.js';

/** Gives all values with one key the same small number, for as long as anyone holds it. */
export class Interner<T> {
  private readonly keys = new Lexicon();
  private readonly values: (T | undefined)[] = [];
  private holders = new Int32Array(0);

  /** Every number is below this. */
  get bound(): number {
    return this.keys.bound;
  }

  /** The first value given for a key stands for all. */
  hold(key: string, value: T): number {
    const id = this.keys.idOf(key);
    if (id >= this.holders.length) this.holders = withRoom(this.holders, id + 1);
    if (this.holders[id]!++ === 0) this.values[id] = value;
    return id;
  }

  release(id: number): void {
    if (--this.holders[id]! > 0) return;
    this.keys.drop(id);
    this.values[id] = undefined;
  }

  get(id: number): T {
    return this.values[id]!;
  }
}
