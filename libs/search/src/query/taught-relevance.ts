import type { Admitted, FilterMatch } from './filter-match.js';
import { bestOf, type Relevance } from './relevance.js';
import { TUNING } from './tuning.js';
import { EXACT } from './word-match.js';

/** How well a text fits the needs that agents were taught. */
export interface TaughtMatch {
  relevance: Relevance;
  /** By which a relevance is multiplied to compare with that of a card. */
  scale: number;
  /** Whether the agent was taught any need. Only then may `relevance` be asked about it. */
  has(slot: number): boolean;
  needCount(slot: number): number;
}

/**
 * Moves each taught agent's relevance towards that of its needs, down as well as up. Needs resemble each other more
 * than they resemble cards, so if they only added, a taught agent would draw other agents' needs too.
 */
export class TaughtRelevance implements Relevance {
  constructor(
    private readonly cards: Relevance,
    private readonly taught: TaughtMatch,
  ) {}

  get findsAll(): boolean {
    return this.cards.findsAll;
  }

  get hasNoGoodFit(): boolean {
    return this.cards.hasNoGoodFit && this.taught.relevance.hasNoGoodFit;
  }

  get askedTerms(): ReadonlySet<number> {
    return this.cards.askedTerms;
  }

  of(slot: number): number {
    const { cards, taught } = this;
    const byCard = cards.of(slot);
    if (!taught.has(slot)) return byCard;
    if (taught.relevance.exactness(slot) > 0) return byCard + EXACT.taught;
    if (cards.exactness(slot) > 0) return byCard;
    const byNeeds = taught.scale * taught.relevance.of(slot);
    const mostLoss = Math.min(TUNING.lossPerTaughtNeed * taught.needCount(slot), TUNING.taughtLoss);
    const moved = byCard + Math.max(TUNING.taughtShare * (byNeeds - byCard), -mostLoss);
    return byCard > 0 || moved >= TUNING.floor ? moved : 0;
  }

  ofRow(row: number): number {
    return this.cards.ofRow(row);
  }

  isGoodFit(slot: number, relevance: number, rival: number): boolean {
    const { cards, taught } = this;
    // What an agent was taught never makes it a weak fit for what its card says.
    if (cards.isGoodFit(slot, Math.max(relevance, cards.of(slot)), rival)) return true;
    return taught.has(slot) && taught.relevance.isGoodFit(slot, taught.relevance.of(slot), Infinity);
  }

  exactness(slot: number): number {
    const isTaught = this.taught.has(slot) && this.taught.relevance.exactness(slot) > 0;
    return this.cards.exactness(slot) + (isTaught ? EXACT.taught : 0);
  }

  /** Teaching never takes a card's match away. */
  someMatch(count: number, filters: FilterMatch, test: (slot: number) => boolean): boolean {
    return (
      this.cards.someMatch(count, filters, test) ||
      this.bestTaught(count, filters).some((slot) => this.of(slot) > 0 && test(slot))
    );
  }

  best(count: number, admitted: Admitted): number[] {
    const slots = new Set([...this.cards.best(count, admitted), ...this.bestTaught(count, admitted)]);
    return bestOf(
      [...slots].filter((slot) => this.of(slot) > 0),
      count,
      this,
    );
  }

  private bestTaught(count: number, { admits, candidates }: Admitted): number[] {
    const { taught } = this;
    return taught.relevance.best(count, {
      admits,
      candidates: candidates?.filter((slot) => taught.has(slot)),
    });
  }
}
