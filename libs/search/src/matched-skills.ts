import type { AgentRows } from './rows/agent-rows.js';
import type { RowScores } from './rows/row-scores.js';

type ByRow = Pick<RowScores, 'get'>;

const MAX_MATCHED_SKILLS = 5;

/** A skill that matches the words much worse than the agent's best is not worth showing. */
const MIN_SHARE_OF_BEST = 0.5;

/** Positions in an agent's list of skills: those that the filters picked out, then those that match the words. */
export function matchedSkills(rows: AgentRows, slot: number, picks: ByRow, words?: ByRow): number[] {
  const firstRow = rows.ownRow(slot) + 1;
  const skills = [];
  for (let position = 0; position < rows.skillCount(slot); position++) {
    const pick = picks.get(firstRow + position);
    const score = words?.get(firstRow + position) ?? 0;
    if (pick > 0 || score > 0) skills.push({ position, pick, score });
  }
  const [best] = skills.sort((a, b) => b.pick - a.pick || b.score - a.score);
  if (!best) return [];
  return skills
    .filter(({ pick, score }) => pick > 0 || score >= best.score * MIN_SHARE_OF_BEST)
    .slice(0, MAX_MATCHED_SKILLS)
    .map(({ position }) => position);
}
