import type { AgentTable } from '../agents/agent-table.js';
import type { AgentRows } from '../words/agent-rows.js';
import { TUNING } from './tuning.js';

/** Near-copies rank side by side, so an agent is compared only with its site's latest few. This affects only speed. */
const GROUPS_COMPARED = 8;
/** Likewise, cards are compared by their first words. */
const TERMS_COMPARED = 128;

/**
 * Sorts results, given best first, into groups that say the same: cards anywhere that use the same words, and one
 * site's cards that differ only in a few words that were not asked for.
 */
export function groupLookAlikes<Result extends { slot: number }>(
  results: Result[],
  askedTerms: ReadonlySet<number>,
  table: AgentTable,
  rows: AgentRows,
): Result[][] {
  const byLikeness = new Map<number, Result[]>();
  const bySite = new Map<number, Result[][]>();
  const groups: Result[][] = [];
  for (const result of results) {
    const { slot } = result;
    const [site, likeness] = [table.siteKey(slot), rows.likeness(slot)];
    const neighbours = bySite.get(site);
    let group =
      byLikeness.get(likeness) ??
      neighbours?.find(([first]) => isNearCopy(slot, first!.slot, askedTerms, rows));
    if (!group) {
      group = [result];
      bySite.set(site, neighbours ? [group, ...neighbours.slice(0, GROUPS_COMPARED - 1)] : [group]);
    } else if (group.push(result) === 2) groups.push(group);
    byLikeness.set(likeness, group);
  }
  return groups;
}

/** Whether an agent has every asked term that another has. Look-alikes can differ in their names and numbers. */
export function hasAskedTermsOf(
  slot: number,
  other: number,
  asked: ReadonlySet<number>,
  rows: AgentRows,
): boolean {
  const [terms, others] = [rows.termsOf(slot), rows.termsOf(other)];
  return asked.values().every((term) => terms.includes(term) || !others.includes(term));
}

/** Numbers do not count, being the cheapest way to make a copy differ. */
function isNearCopy(slot: number, other: number, asked: ReadonlySet<number>, rows: AgentRows): boolean {
  const [terms, original] = [rows.termsOf(slot), rows.termsOf(other)];
  const lacking = Math.max(0, original.length - terms.length);
  let mayDiffer = Math.min(TUNING.nearCopyWords, original.length / 4) - lacking;
  for (let at = 0; at < Math.min(terms.length, TERMS_COMPARED) && mayDiffer >= 0; at++) {
    if (original.includes(terms[at]!)) continue;
    if (asked.has(terms[at]!)) return false;
    mayDiffer -= rows.shareOfWord(terms[at]!);
  }
  return mayDiffer >= 0;
}
