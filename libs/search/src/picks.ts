import type { SearchQuery } from './query.js';
import type { AgentRows } from './rows/agent-rows.js';
import { label } from './rows/labels.js';
import { Scores } from './scores.js';

/** How `skill` or `tag` picked out a skill. */
const PICKED = { byTag: 0.5, byName: 1 };

/** The agents and skills that the filters with many values (skills, tags and hosts) pick out. */
export class Picks {
  readonly rowScores = new Scores();
  private readonly agentScores = new Scores();
  /** How many conditions each agent met before its first miss. */
  private readonly conditionsMet = new Scores();
  private conditionCount = 0;

  constructor(private readonly rows: AgentRows) {}

  /** Forgets the last query. */
  start({ skill, tag = [], host, anySkill, anyTag, anyDomain }: SearchQuery, slotBound: number): void {
    this.conditionsMet.reset(slotBound);
    this.agentScores.reset(slotBound);
    this.rowScores.reset(this.rows.bound);
    this.conditionCount = 0;
    if (skill) {
      this.meet(label.skill(skill), PICKED.byName);
      this.meet(label.tag(skill), PICKED.byTag);
      this.conditionCount++;
    }
    const conditions = [
      ...tag.map((name) => [label.tag(name)]),
      host ? [label.host(host)] : undefined,
      anySkill?.map(label.skill),
      anyTag?.map(label.tag),
      anyDomain?.flatMap((domain) => [label.host(domain), label.site(domain)]),
    ];
    for (const alternatives of conditions) {
      if (!alternatives) continue;
      for (const rowLabel of alternatives) this.meet(rowLabel, skill ? 0 : PICKED.byTag);
      this.conditionCount++;
    }
  }

  /** The agents that pass. Absent when there is nothing to pass, and so all do. */
  slots(): Int32Array | undefined {
    return this.conditionCount > 0 ? this.conditionsMet.keys().filter((slot) => this.has(slot)) : undefined;
  }

  has(slot: number): boolean {
    return this.conditionCount === 0 || this.conditionsMet.get(slot) === this.conditionCount;
  }

  /** 1 for an agent with a skill of the name asked for, and 0.5 for one that only has the tag. */
  grade(slot: number): number {
    return this.agentScores.get(slot);
  }

  private meet(rowLabel: string, pick: number): void {
    this.rows.forEachLabelled(rowLabel, (row, slot) => {
      if (this.conditionsMet.get(slot) === this.conditionCount) this.conditionsMet.add(slot, 1);
      this.rowScores.raise(row, pick);
      this.agentScores.raise(slot, pick);
    });
  }
}
