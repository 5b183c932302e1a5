import type { AgentTable } from '../agents/agent-table.js';
import type { AgentRows } from '../words/agent-rows.js';
import type { FilterMatch } from './filter-match.js';
import { groupLookAlikes, hasAskedTermsOf } from './look-alikes.js';
import type { Relevance } from './relevance.js';
import { EXACT } from './word-match.js';

export const MAX_RANKED_RESULTS = 200;
/** How many agents a search looks at first. */
export const FIRST_CANDIDATES = 220;

/** How many of the best agents of any status are asked whether they would take a result's good fit from it. */
const RIVALS_OF_ANY_STATUS = 20;

/** Look-alikes this close to the best of them fit equally well; the rest is the length of a name. */
const AS_GOOD = 0.9;

export const MAX_MATCHED_SKILLS = 5;
/** A skill that fits much worse than the agent's best is not worth showing. */
const MIN_SHARE_OF_BEST_SKILL = 0.5;

/** The relevance that is shown as a score of one half. */
const MIDDLING = 0.5;

/** Grades are rounded before sorting, so that agents which are shown as equally relevant are ordered as such. */
const STEPS = 1000;

/** A relevance on the scale that callers see, which ends at 1. Exact matches go above 1, to stay in order. */
function gradeOf(relevance: number): number {
  return relevance >= EXACT.name ? 1 + relevance / 100 : relevance / (relevance + MIDDLING);
}

export const stepOf = (grade: number): number => Math.ceil(grade * STEPS);

export const scoreOf = (grade: number): number => Math.min(1, stepOf(grade) / STEPS);

export interface Ranked {
  slot: number;
  grade: number;
  isGood: boolean;
  /** What results are sorted by. */
  key: number;
  /** The key that it would have with no look-alikes, which other agents' statuses cannot change. */
  ownKey: number;
}

/** Puts the agents that match a text in order: good fits first, copies once, and look-alikes ever lower. */
export class Ranking {
  constructor(
    private readonly table: AgentTable,
    private readonly rows: AgentRows,
    private readonly relevance: Relevance,
  ) {}

  /** The best results, and after them any others whose own key is no greater than `lastKey`. */
  best(filters: FilterMatch, lastKey = -Infinity): Ranked[] {
    // Candidates by meaning are a guess, in which other agents may since have taken the place of one that an earlier page counted.
    let spareRounds = lastKey > -Infinity ? 1 : 0;
    // Copies and look-alikes use up candidates, so it may take more than one round to be sure of the last place.
    for (let count = FIRST_CANDIDATES; ; count *= 4) {
      const candidates = this.relevance.best(count, filters);
      const { ranked, lowest } = this.order(candidates, filters);
      const last = ranked[MAX_RANKED_RESULTS - 1];
      const isSure =
        last && stepOf(last.grade) >= stepOf(lowest) && this.table.firstKey(stepOf(lowest)) > lastKey;
      const isAll = candidates.length < count;
      if ((isSure || isAll) && spareRounds-- === 0)
        return ranked.filter(({ ownKey }, place) => place < MAX_RANKED_RESULTS || ownKey <= lastKey);
    }
  }

  /** In no order, copies included. It looks further for as long as many are good, so that no crowd of copies hides one. */
  private allGoodFits(filters: FilterMatch): number[] {
    for (let count = MAX_RANKED_RESULTS; ; count *= 4) {
      const good = this.goodFitsAmong(this.relevance.best(count, filters), filters);
      if (good.length < count / 2) return good;
    }
  }

  /** How many of the best `most` agents are good fits, copies counted once. */
  countGoodFits(filters: FilterMatch, most: number): number {
    if (this.relevance.hasNoGoodFit) return 0;
    const good = this.goodFitsAmong(this.relevance.best(most, filters), filters);
    return Math.min(most, this.table.select(good, () => true).length);
  }

  /** While the right agent is not working, the next one must not get its callers for having no rival left. */
  private goodFitsAmong(slots: number[], filters: FilterMatch): number[] {
    const { relevance } = this;
    const good = this.goodFitsAgainstRival(slots);
    if (good.every((slot) => relevance.isGoodFit(slot, relevance.of(slot), Infinity))) return good;
    const absent = relevance
      .best(RIVALS_OF_ANY_STATUS, filters.withAnyStatus())
      .filter((slot) => !filters.admits(slot));
    const goodOfAll = this.goodFitsAgainstRival([...slots, ...absent]);
    return goodOfAll.every(filters.admits) ? good : goodOfAll.filter(filters.admits);
  }

  /** The best agent's rival is the next one that neither copies it nor uses the same words. */
  private goodFitsAgainstRival(slots: number[]): number[] {
    const { table, relevance } = this;
    if (relevance.hasNoGoodFit) return [];
    const relevances = slots.map((slot) => relevance.of(slot));
    const best = slots[relevances.indexOf(relevances.reduce((a, b) => Math.max(a, b), 0))]!;
    const isRival = (slot: number) =>
      !this.saysTheSame(slot, best) && table.copyKey(slot) !== table.copyKey(best);
    const rival = slots.reduce(
      (most, slot, at) => (isRival(slot) ? Math.max(most, relevances[at]!) : most),
      0,
    );
    return slots.filter((slot, at) => relevance.isGoodFit(slot, relevances[at]!, rival));
  }

  /** As far as this text goes. "Payroll US" and "Payroll UK" may, but not for `UK payroll`. */
  private saysTheSame(slot: number, best: number): boolean {
    const { rows, relevance } = this;
    return rows.haveSameWording(slot, best) && hasAskedTermsOf(slot, best, relevance.askedTerms, rows);
  }

  /** All the good fits, copies included, each with the key that it sorts by. */
  rankedGoodFits(filters: FilterMatch): Ranked[] {
    const results = this.allGoodFits(filters).map((slot) => this.resultAt(slot, true));
    this.lowerDeprecated(results);
    this.lowerLookAlikes(results);
    return results;
  }

  private resultAt(slot: number, isGood: boolean): Ranked {
    const grade = gradeOf(this.relevance.of(slot));
    const key = this.table.sortKey(slot, stepOf(grade));
    return { slot, grade, isGood, key, ownKey: key };
  }

  /** Brings each deprecated agent down to the last that fits as well, which then sorts before it. */
  private lowerDeprecated(results: Ranked[]): void {
    const isDeprecated = ({ slot }: Ranked) => this.table.isDeprecated(slot);
    for (const result of results.filter(isDeprecated)) {
      // Only another exact match is as good as one, and any good fit is as good as another.
      const least = result.grade > 1 ? 1 : result.isGood ? 0 : result.grade * AS_GOOD;
      const peers = results.filter(
        (other) => other.isGood === result.isGood && other.grade > least && !isDeprecated(other),
      );
      this.regrade(
        result,
        peers.reduce((lowest, { grade }) => Math.min(lowest, grade), result.grade),
      );
    }
  }

  /** `lowest` is the worst grade among the candidates. */
  private order(candidates: number[], filters: FilterMatch): { ranked: Ranked[]; lowest: number } {
    const { table, relevance } = this;
    const matches = (slot: number) => filters.admits(slot) && relevance.of(slot) > 0;
    const seen = new Set<number>();
    const found: Ranked[] = [];
    let lowest = Infinity;
    for (const candidate of candidates) {
      let result = this.resultAt(candidate, false);
      lowest = Math.min(lowest, result.grade);
      if (table.hasCopies(candidate)) {
        if (seen.has(table.copyKey(candidate))) continue;
        seen.add(table.copyKey(candidate));
        result = this.resultAt(table.preferredCopy(candidate, matches) ?? candidate, false);
      }
      found.push(result);
    }
    const slots = found.map(({ slot }) => slot);
    const good = new Set(this.goodFitsAmong(slots, filters));
    for (const result of found) result.isGood = good.has(result.slot);
    this.lowerDeprecated(found);
    this.lowerWeakFits(found);
    this.lowerLookAlikes(found);
    return { ranked: found.sort(byKey), lowest };
  }

  private lowerLookAlikes(results: Ranked[]): void {
    const { table, rows, relevance } = this;
    // Whoever asks for a domain wants all that it serves, however alike.
    const others = results.sort(byKey).filter(({ slot }) => relevance.exactness(slot) < EXACT.site);
    for (const group of groupLookAlikes(others, relevance.askedTerms, table, rows)) this.spread(group);
  }

  /** Brings any weak fit that outscores a good one to just below it, and keeps the weak ones' order. */
  private lowerWeakFits(results: Ranked[]): void {
    let [lastGood, bestWeak] = [Infinity, 0];
    for (const { grade, isGood } of results) {
      if (isGood) lastGood = Math.min(lastGood, grade);
      else bestWeak = Math.max(bestWeak, grade);
    }
    const factor = Math.max(lastGood - 1 / STEPS, lastGood / 2) / bestWeak;
    for (const result of results)
      if (factor < 1 && !result.isGood) this.regrade(result, factor * result.grade);
  }

  private regrade(result: Ranked, grade: number): void {
    result.grade = grade;
    result.key = this.table.sortKey(result.slot, stepOf(grade));
  }

  /**
   * The likely original leads with the group's best grade. The next loses little, and a fourth nearly all. From the
   * third on, a site that has had a place gets no more good fits, and loses a step more, unless by an exact match.
   */
  private spread(group: Ranked[]): void {
    const { table, relevance } = this;
    const { grade: top, slot: first, isGood } = group[0]!;
    const precedes = ({ slot: a }: Ranked, { slot: b }: Ranked) =>
      table.statusRank(a) === table.statusRank(b)
        ? table.prefers(a, b)
        : table.statusRank(a) < table.statusRank(b);
    const original = group
      .filter((member) => this.saysTheSame(member.slot, first) && member.isGood === isGood)
      .filter(({ grade }) => (top > 1 ? grade > 1 : grade >= top * AS_GOOD))
      .reduce((a, b) => (precedes(b, a) ? b : a));
    const sites = new Set<number>();
    [original, ...group.filter((member) => member !== original)].forEach((member, place) => {
      const site = table.siteKey(member.slot);
      const isSurplus = place >= 2 && sites.has(site) && relevance.exactness(member.slot) < EXACT.name;
      if (isSurplus) member.isGood = false;
      sites.add(site);
      this.regrade(member, place === 0 ? top : member.grade / (1 + ((place + Number(isSurplus)) / 2) ** 4));
    });
  }
}

const byKey = (a: Ranked, b: Ranked) => (a.key < b.key ? -1 : Number(a.key > b.key));

/** Positions in an agent's list of skills: those that the filters pick out, then those that fit the text. */
export function matchedSkills(
  slot: number,
  rows: AgentRows,
  filters: FilterMatch,
  relevance?: Relevance,
): number[] {
  const firstRow = rows.ownRow(slot) + 1;
  const picks = filters.picksOf(slot);
  const skills = [];
  for (let position = 0; position < rows.skillCount(slot); position++) {
    const pick = picks.get(firstRow + position) ?? 0;
    const score = relevance?.ofRow(firstRow + position) ?? 0;
    if (pick > 0 || score > 0) skills.push({ position, pick, score });
  }
  const [best] = skills.sort((a, b) => b.pick - a.pick || b.score - a.score);
  if (!best) return [];
  return skills
    .filter(({ pick, score }) => pick > 0 || score >= best.score * MIN_SHARE_OF_BEST_SKILL)
    .slice(0, MAX_MATCHED_SKILLS)
    .map(({ position }) => position);
}
