import type { Lists } from '../columns.js';
import type { SharedSigns } from './sign-index.js';

/** The numbers affect only speed. */
const FIRST_ROWS = 1024;
const WIDENING = 4;

/** An agent sorts by one integer: the signs that its best row lacks, and then its slot. */
const SLOT_BITS = 24;
const keyOf = (shared: number, slot: number) => (-shared << SLOT_BITS) | slot;
const slotOf = (key: number) => key & ((1 << SLOT_BITS) - 1);

const NO_ROWS = -1;

/** Which agents the rows of a `SignIndex` belong to. */
export interface SignRows {
  readonly rowCount: number;
  readonly slotBound: number;
  readonly rowsBySlot: Lists;
  /** Absent for a row that is free. */
  slotOf(row: number): number | undefined;
}

/**
 * Agents in the order of how many signs they share with one query in any one row. The order is worked out only as far
 * as it is needed, and is kept, since a search with facets asks under dozens of filters.
 */
export class AlikeAgents {
  private readonly order: number[] = [];
  private readonly isInOrder: Uint8Array;
  private rowsWanted = FIRST_ROWS;
  private isWhole = false;

  constructor(
    private readonly signs: SharedSigns,
    private readonly rows: SignRows,
  ) {
    this.isInOrder = new Uint8Array(rows.slotBound);
  }

  /** The first `count` that are admitted. It saves time to give all who may be as `candidates`. */
  first(count: number, admits: (slot: number) => boolean, candidates?: readonly number[]): number[] {
    const { order } = this;
    // Going by the order would pass `count * slotBound / candidates` agents.
    if (candidates && candidates.length ** 2 < count * this.rows.slotBound)
      return this.firstAmong(candidates, count, admits);
    if (this.rowsWanted === FIRST_ROWS) this.extend();
    const found: number[] = [];
    for (let at = 0; ; this.extend()) {
      for (; at < order.length && found.length < count; at++) if (admits(order[at]!)) found.push(order[at]!);
      if (found.length === count || this.isWhole) return found;
      // Under a narrow filter, it is less work to look at every agent that passes.
      const rowsAdmitted = (found.length / Math.max(1, order.length)) * this.rows.rowCount;
      if (rowsAdmitted * WIDENING < this.rowsWanted)
        return this.firstAmong(this.isInOrder.keys(), count, admits);
    }
  }

  private extend(): void {
    const { signs, rows, isInOrder } = this;
    const keys: number[] = [];
    this.isWhole = signs.forEachBest(this.rowsWanted, (row) => {
      const slot = rows.slotOf(row);
      if (slot !== undefined && !isInOrder[slot]) keys.push(keyOf(signs.countOf(row), slot));
    });
    for (const slot of new Int32Array(keys).sort().map(slotOf)) {
      if (!isInOrder[slot]) this.order.push(slot);
      isInOrder[slot] = 1;
    }
    this.rowsWanted *= WIDENING;
  }

  private firstAmong(slots: Iterable<number>, count: number, admits: (slot: number) => boolean): number[] {
    const keys: number[] = [];
    for (const slot of slots) {
      const shared = admits(slot) ? this.sharedBy(slot) : NO_ROWS;
      if (shared !== NO_ROWS) keys.push(keyOf(shared, slot));
    }
    return Array.from(new Int32Array(keys).sort().subarray(0, count), slotOf);
  }

  /** The signs that the agent's best row shares. */
  private sharedBy(slot: number): number {
    const { rowsBySlot } = this.rows;
    let most = NO_ROWS;
    for (let at = rowsBySlot.lengthOf(slot) - 1; at >= 0; at--)
      most = Math.max(most, this.signs.countOf(rowsBySlot.at(slot, at)));
    return most;
  }
}
