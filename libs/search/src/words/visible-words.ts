import { respell } from '../text/spelling.js';
import type { AgentRows } from './agent-rows.js';
import type { RowPart, RowScores } from './bm25.js';

/** The agents that one viewer may see, and a key that is equal for viewers who see the same. */
export interface VisibleAgents {
  key: string;
  sees(slot: number): boolean;
}

/**
 * The words of the agents that one viewer may see, or of all. Spelling, weights and lookups are those of a registry
 * with only these agents, so that no hidden agent's words affect a search. The filters keep the agents themselves out.
 */
export class VisibleWords {
  private readonly part?: RowPart;
  private readonly rowsWith = (term: string) => this.rows.words.rowsWith(term, this.part);

  constructor(
    readonly rows: AgentRows,
    agents?: VisibleAgents,
  ) {
    this.part = agents && {
      key: agents.key,
      has: (row) => rows.isUsed(row) && agents.sees(rows.slotOf(row)),
    };
  }

  /** The text with its misspelt words put right, where cards have the right ones. */
  respell(text: string, unfinished?: ReadonlyMap<string, unknown>): string {
    return respell(text, this.rowsWith, unfinished);
  }

  /** As `WordStarts` has it. */
  finish(text: string): string {
    return this.rows.starts.finish(text, this.rowsWith);
  }

  /** Likewise. */
  unfinished(text: string): Map<string, string[]> {
    return this.rows.starts.unfinished(text, this.rowsWith);
  }

  /** Scores rows by the terms that they share with a query. */
  score(terms: string[], alternatives: string[][]): RowScores {
    return this.rows.words.score(terms, alternatives, this.part);
  }

  /** From 0 to 1: how much of a query is in terms that some card has, rare ones counting most. */
  knownShare(terms: string[]): number {
    return this.rows.words.knownShare(terms, this.part);
  }

  /** The terms from the rarest on, or none if no card has one of them. `hasAll` gives up soonest in this order. */
  rarestFirst(terms: string[]): string[] {
    const counted = terms.map((term) => ({ term, rows: this.rowsWith(term) }));
    if (counted.some(({ rows }) => rows === 0)) return [];
    return counted.sort((a, b) => a.rows - b.rows).map(({ term }) => term);
  }

  /** Of those terms that some card has, as `termsOf` gives them. */
  numbersOf(terms: string[]): Set<number> {
    const known = terms.filter((term) => this.rowsWith(term) > 0);
    return new Set(known.map((term) => this.rows.words.lexicon.find(term)!));
  }

  /** The rows that have a `lookupKey`. */
  rowsWithKey(key: string): number[] {
    const found: number[] = [];
    this.rows.forEachWithKey(key, (row) => {
      if (this.part?.has(row) ?? true) found.push(row);
    });
    return found;
  }
}
