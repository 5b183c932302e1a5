import type { AgentTable } from './agents/agent-table.js';
import type { Relevance } from './relevance.js';
import type { AgentRows } from './rows/agent-rows.js';
import { stepOf } from './grade.js';
import { smallest } from './smallest.js';
import { type Admits, EXACT } from './word-relevance.js';

const MAX_RANKED_RESULTS = 200;

/** Look-alikes this close to the best of them fit equally well; the rest is the length of a name. */
const AS_GOOD = 0.9;

export interface Ranked {
  slot: number;
  grade: number;
  /** What results are sorted by. */
  key: number;
  /** The key that it would have with no look-alikes, which other agents' statuses cannot change. */
  ownKey: number;
}

/** Puts the agents that match a text in order: copies once, and look-alikes ever lower. */
export class Ranking {
  constructor(
    private readonly table: AgentTable,
    private readonly rows: AgentRows,
    private readonly relevance: Relevance,
  ) {}

  /** The best results, and after them any others whose own key is no greater than `reach`. */
  best(admits: Admits, reach = -Infinity): Ranked[] {
    // Candidates by meaning are a guess, in which other agents may since have taken the place of one within reach.
    let spareRounds = reach > -Infinity ? 1 : 0;
    // Copies and look-alikes use up candidates, so it may take more than one round to be sure of the last place.
    for (let count = 1.1 * MAX_RANKED_RESULTS; ; count *= 4) {
      const candidates = this.relevance.best(Math.round(count));
      const { ranked, lowest } = this.order(candidates, admits);
      const last = ranked[MAX_RANKED_RESULTS - 1];
      const isSure =
        last && stepOf(last.grade) >= stepOf(lowest) && this.table.firstKey(stepOf(lowest)) > reach;
      const isAll = candidates.length < Math.round(count);
      if ((isSure || isAll) && spareRounds-- === 0)
        return ranked.filter(({ ownKey }, place) => place < MAX_RANKED_RESULTS || ownKey <= reach);
    }
  }

  /** `lowest` is the worst grade among the candidates. */
  private order(candidates: Int32Array, admits: Admits): { ranked: Ranked[]; lowest: number } {
    const { table, relevance } = this;
    const matches = (slot: number) => admits(slot) && relevance.grade(slot) > 0;
    const seen = new Set<number>();
    const found: Ranked[] = [];
    let lowest = Infinity;
    for (const candidate of candidates) {
      let slot = candidate;
      let grade = relevance.grade(slot);
      lowest = Math.min(lowest, grade);
      if (table.hasCopies(slot)) {
        if (seen.has(table.copyKey(slot))) continue;
        seen.add(table.copyKey(slot));
        slot = table.preferredCopy(slot, matches) ?? slot;
        grade = relevance.grade(slot);
      }
      const key = table.sortKey(slot, stepOf(grade));
      found.push({ slot, grade, key, ownKey: key });
    }
    const ranked = inOrder(found);
    const groups = this.lookAlikes(ranked);
    for (const group of groups) this.spread(group);
    return { ranked: groups.length > 0 ? inOrder(ranked) : ranked, lowest };
  }

  /** Whoever asks for a domain wants all that it serves, however alike. */
  private lookAlikes(ranked: Ranked[]): Ranked[][] {
    // As a rule there are none, and a sorted column shows that sooner than grouping does.
    const likenesses = new Float64Array(ranked.map(({ slot }) => this.rows.likeness(slot))).sort();
    if (likenesses.every((likeness, at) => at === 0 || likeness !== likenesses[at - 1])) return [];
    const others = ranked.filter(({ slot }) => this.relevance.words.exactness(slot) < EXACT.site);
    const groups = Map.groupBy(others, ({ slot }) => this.rows.likeness(slot));
    return Array.from(groups.values()).filter((group) => group.length > 1);
  }

  /** The likely original leads with the group's best grade. The next loses little, and a fourth nearly all. */
  private spread(group: Ranked[]): void {
    const { table } = this;
    const top = group[0]!.grade;
    const precedes = ({ slot: a }: Ranked, { slot: b }: Ranked) =>
      table.statusRank(a) === table.statusRank(b)
        ? table.prefers(a, b)
        : table.statusRank(a) < table.statusRank(b);
    const original = group
      .filter(({ grade }) => (top > 1 ? grade > 1 : grade >= top * AS_GOOD))
      .reduce((a, b) => (precedes(b, a) ? b : a));
    [original, ...group.filter((member) => member !== original)].forEach((member, place) => {
      member.grade = place === 0 ? top : member.grade / (1 + (place / 2) ** 4);
      member.key = table.sortKey(member.slot, stepOf(member.grade));
    });
  }
}

function inOrder(results: Ranked[]): Ranked[] {
  return smallest(new Float64Array(results.map(({ key }) => key)), results.length).map((at) => results[at]!);
}
