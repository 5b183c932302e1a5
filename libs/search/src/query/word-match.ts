import { lookupKey } from '../agents/filter-values.js';
import { FIELDS } from '../filters.js';
import { MaxHeap } from '../smallest.js';
import { analyse, withoutUrlPaths } from '../text/analyser.js';
import type { AgentRows } from '../words/agent-rows.js';
import { larger, type RowScores } from '../words/bm25.js';
import type { VisibleWords } from '../words/visible-words.js';
import type { Admits, Admitted, FilterMatch } from './filter-match.js';
import { TUNING } from './tuning.js';

/** An agent owes at least this much of its relevance to one row; a little less, for rounding. */
const LEAST_SHARE_OF_BEST_ROW = 0.9999 / (1 + TUNING.secondRowWeight);

/** These affect only speed. */
const SAMPLE_EVERY = 16;
const GUESS_MARGIN = 1.6;
const ROWS_SCANNED_FOR_ONE_CANDIDATE = 64;

/** Words alone give a relevance below 4. Each kind of exact match outweighs all that comes before it. */
export const EXACT = { skill: 4, name: 8, taught: 16, site: 32, host: 64 };

/** Such as `process-refund` or `getQuote`, which nobody types to describe a need. */
const IDENTIFIER = /^\S+(?:[-_.:/]|\p{Ll}\p{Lu})\S+$/u;

/** Such as `check in` or `on call`. The small word decides the meaning, and the index does not hold it. */
const WORD_WITH_PARTICLE = /^\p{L}+[ -](?:up|down|in|out|on|over)$|^on[ -]\p{L}+$/iu;

const EXACT_KINDS = ['skill', 'name', 'site', 'host'] as const;

/** The rows whose skill, name, site or host the text is. */
function exactMatches(text: string, visible: VisibleWords) {
  return EXACT_KINDS.flatMap((kind) =>
    visible
      .rowsWithKey(lookupKey(FIELDS[kind], text))
      .map((row) => ({ kind, row, slot: visible.rows.slotOf(row) })),
  );
}

/** The agents whose name, domain or skill id the text is. */
export function agentsNamed(text: string, visible: VisibleWords): number[] {
  const isIdentifier = IDENTIFIER.test(text);
  return exactMatches(text, visible).flatMap(({ kind, slot }) =>
    kind !== 'skill' || isIdentifier ? slot : [],
  );
}

/**
 * How well agents fit the words of one text. A sentence shares some word with much of the registry, so all rows are
 * scored, which is cheap, and then only as many agents as it takes to be sure of the best.
 */
export class WordMatch implements Disposable {
  readonly findsAll = true;
  readonly askedTerms: ReadonlySet<number>;
  private readonly rows: AgentRows;
  private readonly terms: string[];
  /** Each once, and with no numbers. Empty if no agent can have them all. */
  private readonly words: string[];
  /** By a word's own term, those of the longer words that it may be the start of. */
  private readonly unfinished: Map<string, string[]>;
  private readonly rowScores: RowScores;
  private readonly isDomain: boolean;
  /** By slot, for the few agents that the text matches exactly. */
  private readonly bonuses = new Map<number, number>();

  constructor(
    text: string,
    private readonly visible: VisibleWords,
    { completes = false } = {},
  ) {
    const { bonuses } = this;
    this.rows = visible.rows;
    this.unfinished = completes ? visible.unfinished(text) : new Map<string, string[]>();
    this.terms = analyse(visible.respell(withoutUrlPaths(text), this.unfinished));
    const words = [...new Set(this.terms)].filter((term) => !/^\d+$/.test(term));
    this.words = WORD_WITH_PARTICLE.test(text) ? [] : visible.rarestFirst(words);
    this.askedTerms = visible.numbersOf(this.terms);
    // A card that has the whole word is among the alternatives too, so it counts twice and comes first.
    this.rowScores = visible.score(
      this.terms,
      Array.from(this.unfinished, ([own, others]) => [own, ...others]),
    );

    for (const { kind, row, slot } of exactMatches(text, visible)) {
      if (kind === 'skill') {
        // Otherwise a card could come first for every common need by having a skill named after each.
        if (this.rows.skillCredit(slot) < 1 && !IDENTIFIER.test(text)) continue;
        this.rowScores.add(row, EXACT.skill);
      }
      bonuses.set(slot, this.exactness(slot) | EXACT[kind]);
    }
    this.isDomain = bonuses.values().some((bonus) => bonus >= EXACT.site);
  }

  [Symbol.dispose](): void {
    this.rowScores[Symbol.dispose]();
  }

  get hasNoGoodFit(): boolean {
    return this.words.length === 0 && this.bonuses.size === 0;
  }

  /** How many different words the text has, less those that say nothing. */
  get termCount(): number {
    return new Set(this.terms).size;
  }

  /** From 0 to 1: how much of the text is in words that some card has, rare ones counting most. */
  get knownShare(): number {
    return this.visible.knownShare(this.terms.map((term) => this.unfinished.get(term)?.[0] ?? term));
  }

  /** The best `count` admitted agents and any that tie with the last, in no order. */
  best(count: number, { admits, candidates }: Admitted): number[] {
    const { bound } = this.rows;
    if (candidates && candidates.length * ROWS_SCANNED_FOR_ONE_CANDIDATE < bound) {
      const best = new BestAgents(count, 0);
      for (const slot of candidates) if (admits(slot)) best.offer(slot, this.of(slot));
      return best.slots();
    }
    // A sample of the rows tells about how well the last will fit. The guess spares work, and is checked.
    const sampleCount = Math.ceil((count * GUESS_MARGIN) / SAMPLE_EVERY);
    const guess = this.scan(sampleCount, admits, 0, Math.floor(bound / SAMPLE_EVERY)).lowest;
    const slots = this.scan(count, admits, guess, bound).slots();
    return slots.length >= count || guess === 0 ? slots : this.scan(count, admits, 0, bound).slots();
  }

  someMatch(_count: number, filters: FilterMatch, test: (slot: number) => boolean): boolean {
    return filters.some((slot) => this.of(slot) > 0 && test(slot));
  }

  /** The best of the agents that reach `least`, among exact matches and the rows below `rowBound`. */
  private scan(count: number, admits: Admits, least: number, rowBound: number): BestAgents {
    const { rows, rowScores } = this;
    const best = new BestAgents(count, least);
    const consider = (slot: number) => admits(slot) && best.offer(slot, this.of(slot));

    for (const slot of this.bonuses.keys()) consider(slot);
    for (let end = 0; ;) {
      const row = rowScores.nextAbove(best.lowest * LEAST_SHARE_OF_BEST_ROW, end, rowBound);
      if (row >= rowBound) break;
      const start = rows.startOfRun(row);
      end = rows.endOfRun(row);
      // Most fall short by their rows alone, which are at hand; the agent's own columns are not.
      const atMost = combine(rowScores.get(start), rowScores.highest(start + 1, end - start - 1));
      if (atMost >= best.lowest && this.exactness(rows.slotOf(row)) === 0) consider(rows.slotOf(row));
    }
    return best;
  }

  /** Of any agent, admitted or not: about 1 for one that has every word, plus its exactness. */
  of(slot: number): number {
    const { rows, rowScores } = this;
    const ownRow = rows.ownRow(slot);
    const exactness = this.exactness(slot);
    const own = rowScores.get(ownRow) * rows.credit(slot);
    // An agent scores by its best skill, never by how many match. An exact skill's row holds the bonus too.
    const best = rowScores.highest(ownRow + 1, rows.skillCount(slot));
    const skill = (best < EXACT.skill ? best : best - EXACT.skill) * rows.skillCredit(slot);
    return exactness + combine(own, skill);
  }

  ofRow(row: number): number {
    return this.rowScores.get(row);
  }

  /** An agent that the text names exactly is one, and so is an agent that has its every word. */
  isGoodFit(slot: number): boolean {
    return this.mayFitWell(slot) && (this.exactness(slot) > 0 || this.hasEveryWord(slot));
  }

  /** For a domain, only its own agents may. A stuffed card may only by an exact match. */
  mayFitWell(slot: number): boolean {
    if (this.isDomain) return this.exactness(slot) >= EXACT.site;
    return this.exactness(slot) > 0 || this.rows.skillCredit(slot) >= TUNING.leastCredit;
  }

  /** Whether the text is one word, with which one of the agent's begins. */
  isBegun(slot: number): boolean {
    return this.unfinished.size > 0 && this.terms.length === 1 && this.of(slot) > 0;
  }

  /** In its own row and one skill, numbers aside. */
  hasEveryWord(slot: number): boolean {
    return this.words.length > 0 && this.of(slot) > 0 && this.rows.hasAll(slot, this.words);
  }

  /** The sum of the kinds of `EXACT` match that the text is for this agent. */
  exactness(slot: number): number {
    return this.bonuses.size === 0 ? 0 : (this.bonuses.get(slot) ?? 0);
  }
}

/** Keeps the most relevant of the agents that it is offered, and any that tie with the last. */
class BestAgents {
  private readonly kept: MaxHeap;
  private readonly offered: number[] = [];
  private readonly relevances: number[] = [];

  constructor(
    count: number,
    /** What an agent must reach. It rises once there are `count`. */
    public lowest: number,
  ) {
    this.kept = new MaxHeap(count);
  }

  offer(slot: number, relevance: number): void {
    if (relevance < this.lowest || relevance === 0) return;
    this.offered.push(slot);
    this.relevances.push(relevance);
    this.lowest = Math.max(this.lowest, -this.kept.replaceLargest(-relevance, slot));
  }

  slots(): number[] {
    return this.offered.filter((_, at) => this.relevances[at]! >= this.lowest);
  }
}

function combine(own: number, skill: number): number {
  return TUNING.secondRowWeight * (own + skill) + (1 - TUNING.secondRowWeight) * larger(own, skill);
}
