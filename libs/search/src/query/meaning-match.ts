import { QueryVector } from '../embedding/vector.js';
import type { AgentVectors } from '../meaning/agent-vectors.js';
import type { AlikeAgents } from '../meaning/alike-agents.js';
import type { AgentRows } from '../words/agent-rows.js';
import type { Admitted } from './filter-match.js';
import { TUNING } from './tuning.js';

/** How near agents are to the meaning of one text, according to one model. */
export class MeaningMatch {
  private readonly query: QueryVector;
  private readonly alike?: AlikeAgents;

  constructor(
    vector: Float32Array,
    private readonly vectors: AgentVectors,
    private readonly rows: AgentRows,
  ) {
    this.query = new QueryVector(vector);
    this.alike = vectors.alikeTo(vector);
  }

  /** The `count` admitted agents that are probably the nearest. */
  likeliest(count: number, { admits, candidates }: Admitted): number[] {
    return this.alike?.first(count, admits, candidates) ?? [];
  }

  /** Whether the agent has vectors yet. */
  has(slot: number): boolean {
    return this.vectors.of(slot) !== undefined;
  }

  /** About a cosine, or any value up to that which is `enough`. Absent for an agent that has no vectors yet. */
  of(slot: number, enough = Infinity): number | undefined {
    const { query, rows } = this;
    const held = this.vectors.of(slot);
    if (!held) return undefined;
    const own = query.cosine(held, 0) * rows.credit(slot);
    const skillCount = rows.skillCount(slot);
    if (skillCount === 0) return own;
    let skill = 0;
    for (let position = 1; position <= skillCount && combine(own, skill) < enough; position++)
      skill = Math.max(skill, query.cosine(held, position) * rows.skillCredit(slot));
    return combine(own, skill);
  }

  /** The cosine with one of an agent's rows, if it has vectors. */
  ofRow(row: number): number | undefined {
    const slot = this.rows.slotOf(row);
    const held = this.vectors.of(slot);
    return held && this.query.cosine(held, row - this.rows.ownRow(slot));
  }
}

function combine(own: number, skill: number): number {
  return (1 - TUNING.secondRowShare) * Math.max(own, skill) + TUNING.secondRowShare * Math.min(own, skill);
}
