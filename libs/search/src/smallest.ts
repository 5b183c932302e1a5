/** The positions of the `count` smallest keys above `floor`, smallest first. */
export function smallest(keys: Float64Array, count: number, floor = -Infinity): number[] {
  const kept = new MaxHeap(Math.min(count, keys.length));
  let ceiling = Infinity;
  for (let position = 0; position < keys.length; position++) {
    const key = keys[position]!;
    if (key < ceiling && key > floor) ceiling = kept.replaceLargest(key, position);
  }
  return kept.drain().reverse();
}

const EMPTY = -1;

/** A binary heap of fixed size. It starts full of infinite keys, so replacing the root is its only operation. */
export class MaxHeap {
  private readonly keys: Float64Array;
  private readonly values: Int32Array;

  constructor(size: number) {
    this.keys = new Float64Array(size).fill(Infinity);
    this.values = new Int32Array(size).fill(EMPTY);
  }

  /** Returns the key that is now the largest. */
  replaceLargest(key: number, value: number): number {
    const { keys, values } = this;
    let at = 0;
    for (let child = 1; child < keys.length; child = 2 * at + 1) {
      if (child + 1 < keys.length) child += Number(keys[child + 1]! > keys[child]!);
      if (keys[child]! <= key) break;
      keys[at] = keys[child]!;
      values[at] = values[child]!;
      at = child;
    }
    keys[at] = key;
    values[at] = value;
    return keys[0]!;
  }

  /** Takes out the values, from that of the largest key down. */
  drain(): number[] {
    const drained = [];
    for (let left = this.keys.length; left > 0; left--) {
      if (this.values[0] !== EMPTY) drained.push(this.values[0]!);
      this.replaceLargest(-Infinity, EMPTY);
    }
    return drained;
  }
}
