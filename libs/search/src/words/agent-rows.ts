import type { Agent } from '@app/registry';
import type { LookupValue } from '../agents/filter-values.js';
import { withRoom } from '../columns.js';
import { Bm25 } from './bm25.js';
import { Postings, rowOf } from './postings.js';
import { type RowTexts, rowTexts, wordingOf } from './row-texts.js';
import { TermReader } from './term-reader.js';
import { WordStarts } from './word-starts.js';

/** The slot of a row that no agent has. */
const UNUSED = -1;

/** Each skill with words of its own is another chance to match, so past this many they count for less. */
export const MAX_SKILLS_AT_FULL_CREDIT = 32;

/**
 * Every agent's text, as a run of rows: its own, then one for each skill. Agents are known here by their slot.
 * Rows keep their numbers until their agent is removed, and are then used again.
 */
export class AgentRows {
  readonly words = new Bm25();
  readonly starts = new WordStarts(this.words.lexicon);
  private readonly reader = new TermReader(this.words.lexicon, this.starts);
  private readonly lookups = new Postings();
  private slots = new Int32Array(0);
  /** A bit for each row, set where an agent's run begins or has ended. Unlike `slots`, it stays in the CPU's cache. */
  private runEdges = new Int32Array(0);
  private ownRows = new Int32Array(0);
  private skillCounts = new Int32Array(0);
  private varieties = new Float32Array(0);
  private skillCredits = new Float32Array(0);
  private likenesses = new Float64Array(0);
  private wordOrders = new Float64Array(0);
  private length = 0;
  /** Below `length`, in order. */
  private readonly spareRows: number[] = [];

  /** Every row's number is below this. */
  get bound(): number {
    return this.length;
  }

  add(slot: number, agent: Agent, isOpen = true): void {
    this.addTexts(slot, rowTexts(agent), isOpen);
  }

  addTexts(slot: number, { heading, description, skills }: RowTexts, isOpen = true): void {
    const { reader } = this;
    const [ownTerms, skillTerms] = [
      reader.read(description, isOpen),
      skills.map((text) => reader.read(text, isOpen)),
    ];
    const { likeness, wordOrder, variety, breadth } = wordingOf(ownTerms, skillTerms, reader);
    const rowCount = 1 + skills.length;
    const ownRow = this.takeRows(rowCount);
    this.words.add(ownRow, [reader.read(heading, isOpen).concat(ownTerms), ...skillTerms]);
    this.makeRoom(slot);
    this.slots.fill(slot, ownRow, ownRow + rowCount);
    this.markRun(ownRow, ownRow + rowCount);
    this.ownRows[slot] = ownRow;
    this.skillCounts[slot] = skills.length;
    this.varieties[slot] = variety;
    this.skillCredits[slot] = variety / Math.max(1, breadth / MAX_SKILLS_AT_FULL_CREDIT) ** 0.25;
    this.likenesses[slot] = likeness;
    this.wordOrders[slot] = wordOrder;
  }

  remove(slot: number): void {
    const [ownRow, rowCount] = [this.ownRow(slot), 1 + this.skillCount(slot)];
    this.words.remove(ownRow, rowCount);
    this.slots.fill(UNUSED, ownRow, ownRow + rowCount);
    const freed = Array.from({ length: rowCount }, (_, offset) => ownRow + offset);
    this.spareRows.splice(this.spareRows.findLastIndex((row) => row < ownRow) + 1, 0, ...freed);
  }

  /** Makes the rows of an agent that was added findable by these values, one list for each row. */
  addLookups(slot: number, values: LookupValue[][]): void {
    const { lookups } = this;
    const keyIds = values.map((row) => row.map(({ key }) => lookups.lexicon.idOf(key)));
    lookups.add(this.ownRow(slot), keyIds);
  }

  removeLookups(slot: number): void {
    this.lookups.remove(this.ownRow(slot), 1 + this.skillCount(slot));
  }

  /** To be called when an agent's audience changes. */
  forgetViewers(): void {
    this.words.forgetParts();
  }

  isUsed(row: number): boolean {
    return this.slots[row] !== UNUSED;
  }

  slotOf(row: number): number {
    return this.slots[row]!;
  }

  /** The row of the agent's name and description. Its skills' rows follow. */
  ownRow(slot: number): number {
    return this.ownRows[slot]!;
  }

  skillCount(slot: number): number {
    return this.skillCounts[slot]!;
  }

  /** The first row of the agent that has this one, found without a look at the agent. */
  startOfRun(row: number): number {
    let word = row >> 5;
    let edges = this.runEdges[word]! & ~(-2 << row);
    while (edges === 0) edges = this.runEdges[--word]!;
    return 32 * word + 31 - Math.clz32(edges);
  }

  /** Likewise, the row after its last. */
  endOfRun(row: number): number {
    let word = row >> 5;
    let edges = this.runEdges[word]! & (-2 << row);
    while (edges === 0) edges = this.runEdges[++word]!;
    return 32 * word + 31 - Math.clz32(edges & -edges);
  }

  /** What a match in the agent's own row counts for: 1, unless its card is stuffed. */
  credit(slot: number): number {
    return this.varieties[slot]!;
  }

  /** The same for a match in one of its skills. */
  skillCredit(slot: number): number {
    return this.skillCredits[slot]!;
  }

  /** Equal for look-alikes: agents whose description and skills use the same words. */
  likeness(slot: number): number {
    return this.likenesses[slot]!;
  }

  /** Whether two agents are look-alikes whose descriptions have those words in the same order. */
  haveSameWording(slot: number, other: number): boolean {
    return this.likeness(slot) === this.likeness(other) && this.wordOrders[slot] === this.wordOrders[other];
  }

  /** The numbers of the agent's terms, each once. To be read at once and not kept. */
  termsOf(slot: number): Uint32Array {
    return this.words.termsOf(this.ownRow(slot));
  }

  /** As `TermReader` has it. */
  shareOfWord(term: number): number {
    return this.reader.shareOfWord(term);
  }

  /** Whether an agent has all the terms, in its own row and any one skill. */
  hasAll(slot: number, terms: string[]): boolean {
    const ownRow = this.ownRow(slot);
    let skills: number[] | undefined;
    return terms.every((term) => {
      const rows = this.words.rowsAmong(term, ownRow, 1 + this.skillCount(slot));
      if (rows[0] === ownRow) return true;
      skills = skills?.filter((row) => rows.includes(row)) ?? rows;
      return skills.length > 0;
    });
  }

  /** Visits the rows that have a `lookupKey`, in order, until `visit` returns true. Tells whether it did. */
  forEachWithKey(key: string, visit: (row: number, slot: number) => boolean | void): boolean {
    const postings = this.lookups.get(key);
    for (let i = 0; i < postings.length; i++) {
      const row = rowOf(postings[i]!);
      if (visit(row, this.slotOf(row))) return true;
    }
    return false;
  }

  /** Those of one agent's rows that have a `lookupKey`. */
  rowsWithKey(slot: number, key: string): number[] {
    return this.lookups.rowsAmong(key, this.ownRow(slot), 1 + this.skillCount(slot));
  }

  /** The first of `count` rows in a run: spare ones if there is such a run, or else new ones. */
  private takeRows(count: number): number {
    const { spareRows } = this;
    const at = spareRows.findIndex((row, position) => spareRows[position + count - 1] === row + count - 1);
    if (at >= 0) return spareRows.splice(at, count)[0]!;
    this.length += count;
    return this.length - count;
  }

  private markRun(start: number, end: number): void {
    const { runEdges } = this;
    for (let row = start + 1; row < end; row++) runEdges[row >> 5]! &= ~(1 << row);
    runEdges[start >> 5]! |= 1 << start;
    runEdges[end >> 5]! |= 1 << end;
  }

  private makeRoom(slot: number): void {
    this.runEdges = withRoom(this.runEdges, (this.length >> 5) + 1);
    this.slots = withRoom(this.slots, this.length);
    this.ownRows = withRoom(this.ownRows, slot + 1);
    this.skillCounts = withRoom(this.skillCounts, slot + 1);
    this.varieties = withRoom(this.varieties, slot + 1);
    this.skillCredits = withRoom(this.skillCredits, slot + 1);
    this.likenesses = withRoom(this.likenesses, slot + 1);
    this.wordOrders = withRoom(this.wordOrders, slot + 1);
  }
}
