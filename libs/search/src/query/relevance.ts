import { smallest } from '../smallest.js';
import type { Admitted, FilterMatch } from './filter-match.js';
import type { MeaningMatch } from './meaning-match.js';
import { TUNING } from './tuning.js';
import { EXACT, type WordMatch } from './word-match.js';

const MAX_INEXACT = EXACT.skill - 1;

/** How well agents fit one text: `WordMatch` in keyword mode, and `HybridRelevance` with a model. */
export interface Relevance {
  /** Whether `best` is sure of its agents. By meaning it is a guess. */
  readonly findsAll: boolean;
  /** Whether it is plain from the text alone that no agent fits it well. */
  readonly hasNoGoodFit: boolean;
  /** The numbers of those of the text's terms that some card has. */
  readonly askedTerms: ReadonlySet<number>;
  /**
   * Of any agent, and zero if it does not match. Paging counts on its being the same whatever the filters and the
   * statuses of other agents.
   */
  of(slot: number): number;
  /** Of a skill's row, to choose the skills that a result shows. Zero if it does not match. */
  ofRow(row: number): number;
  /** Whether an agent with this relevance is safe to act on without a look, where the next best has `rival`. */
  isGoodFit(slot: number, relevance: number, rival: number): boolean;
  /** The sum of the kinds of `EXACT` match that the text is for this agent. */
  exactness(slot: number): number;
  /** Admitted agents in no order, among them the best `count`. Fewer than `count` are all that match. */
  best(count: number, admitted: Admitted): number[];
  /**
   * Whether the test holds for any of the matches that `best` chooses from, which takes less work than scoring them.
   * It may be asked twice about one, but is not after it has held.
   */
  someMatch(count: number, filters: FilterMatch, test: (slot: number) => boolean): boolean;
}

/** The `count` most relevant of these agents. */
export function bestOf(slots: number[], count: number, relevance: Relevance): number[] {
  return smallest(new Float64Array(slots.map((slot) => -relevance.of(slot))), count).map((at) => slots[at]!);
}

/** Adds what a text's words say of an agent to what its meaning says, and drops what is only noise. */
export class HybridRelevance implements Relevance {
  readonly findsAll = false;
  readonly hasNoGoodFit = false;
  /** More words are more evidence. Those that no card has count against the rest: one known word is not a whole need. */
  private readonly wordWeight: number;
  /** By slot, since cosines are costly and ranking asks about an agent several times. */
  private readonly sums = new Map<number, number>();
  /** Those that were taken only far enough to tell whether the agent matches. */
  private readonly partialSums = new Map<number, number>();

  constructor(
    private readonly words: WordMatch,
    private readonly meaning: MeaningMatch,
  ) {
    this.wordWeight = TUNING.weightPerWord * Math.min(words.termCount, TUNING.mostWords) * words.knownShare;
  }

  get askedTerms(): ReadonlySet<number> {
    return this.words.askedTerms;
  }

  of(slot: number): number {
    const sum = this.sums.get(slot) ?? this.sumOf(slot);
    this.sums.set(slot, sum);
    return sum;
  }

  ofRow(row: number): number {
    const [cosine, wording] = [this.meaning.ofRow(row), this.words.ofRow(row)];
    if (cosine === undefined || wording >= EXACT.skill) return wording;
    const sum = Math.max(0, cosine) + this.wordWeight * wording;
    return sum >= TUNING.floor || wording > 0 ? sum : 0;
  }

  isGoodFit(slot: number, relevance: number, rival: number): boolean {
    const { words } = this;
    const lead = Math.max(0, relevance - Math.max(rival, TUNING.leastRival));
    const isNear = relevance + TUNING.leadWeight * lead >= TUNING.goodFit;
    if (isNear && this.meaning.has(slot) && words.mayFitWell(slot)) return true;
    // Having every word is enough, unless the model finds them used in another sense.
    return (relevance >= TUNING.leastRival || !this.meaning.has(slot)) && words.isGoodFit(slot);
  }

  exactness(slot: number): number {
    return this.words.exactness(slot);
  }

  best(count: number, admitted: Admitted): number[] {
    const byMeaning = this.meaning.likeliest(count, admitted);
    const withByWords = (wanted: number) =>
      [...new Set([...this.words.best(wanted, admitted), ...byMeaning])].filter((slot) => this.of(slot) > 0);
    // Where enough agents are near in meaning, only the very best by words can take a place from them.
    const likely = withByWords(Math.ceil(count / 4));
    return bestOf(likely.length >= count ? likely : withByWords(count), count, this);
  }

  someMatch(count: number, filters: FilterMatch, test: (slot: number) => boolean): boolean {
    const holds = (slot: number) => this.matches(slot) && test(slot);
    return this.meaning.likeliest(count, filters).some(holds) || this.words.best(count, filters).some(holds);
  }

  private matches(slot: number): boolean {
    const sum = this.sums.get(slot) ?? this.partialSums.get(slot) ?? this.sumOf(slot, TUNING.floor);
    this.partialSums.set(slot, sum);
    return sum > 0;
  }

  private sumOf(slot: number, enoughNearness?: number): number {
    const { words } = this;
    const exactness = this.exactness(slot);
    const wording = words.of(slot) - exactness;
    const nearness = this.meaning.of(slot, enoughNearness) ?? this.nearnessByWords(wording);
    const sum = exactness + Math.min(MAX_INEXACT, Math.max(0, nearness) + this.wordWeight * wording);
    return sum >= TUNING.floor || words.hasEveryWord(slot) || words.isBegun(slot) ? sum : 0;
  }

  /** For an agent that is still to be embedded: any word finds it, and all of them put it ahead of what is merely near. */
  private nearnessByWords(wording: number): number {
    const share = Math.min(1, wording) * this.words.knownShare;
    return wording > 0 ? TUNING.floor + share * (TUNING.goodFit - TUNING.floor) : 0;
  }
}
