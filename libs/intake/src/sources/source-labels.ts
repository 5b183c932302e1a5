import { Injectable } from '@nestjs/common';
import { labelList, type Labels, mergeLabels } from '@app/base';
import { Database, sql } from '@app/database';
import { mayLabel, Moderation } from '@app/registry';
import { controlsAgent } from './live-entries.js';

const AGENTS_AT_ONCE = 500;

interface LabelledAgent {
  id: string;
  team: string | null;
  stored: string[];
  /** Each place where a source lists it, the oldest source first. */
  entries: { ofSource: Labels | null; ofEntry: string[]; labelTeams: string[] }[];
}

/** An entry's label goes before its source's, and a newer source's before an older one's. */
function labelsDue({ team, entries }: LabelledAgent): string[] {
  const allowed = entries.filter(({ labelTeams }) => mayLabel(labelTeams, team));
  return mergeLabels(...allowed.flatMap(({ ofSource, ofEntry }) => [labelList(ofSource ?? {}), ofEntry]));
}

/** Keeps the labels that agents have from sources equal to what those sources now say. */
@Injectable()
export class SourceLabels {
  constructor(
    private readonly database: Database,
    private readonly moderation: Moderation,
  ) {}

  /** After a source has been read or deleted. The agents that it no longer lists are among those with such labels. */
  async follow(sourceId: string): Promise<void> {
    const rows = await this.database.query<{ id: string }>(sql`
      WITH labelled AS (
        SELECT target FROM source JOIN source_target ON source_id = id
        WHERE id = ${sourceId} AND (labels <> '{}' OR options -> 'labels' IS NOT NULL)
      )
      SELECT agent_id AS id FROM target_agent WHERE target = ANY(ARRAY(TABLE labelled))
      UNION SELECT id FROM agent WHERE key = ANY(ARRAY(TABLE labelled))
      UNION SELECT id FROM agent WHERE labels <> '{}' AND source_labels <> '{}'`);
    await this.update(rows.map(({ id }) => id));
  }

  async update(agentIds: readonly string[]): Promise<void> {
    for (let start = 0; start < agentIds.length; start += AGENTS_AT_ONCE) {
      const agents = await this.read(agentIds.slice(start, start + AGENTS_AT_ONCE));
      const outdated = agents.filter((agent) => labelsDue(agent).join() !== agent.stored.join());
      if (outdated.length === 0) continue;
      await this.moderation.setSourceLabels(new Map(outdated.map((agent) => [agent.id, labelsDue(agent)])));
      // A source may have changed since they were read.
      await this.update(outdated.map(({ id }) => id));
    }
  }

  /** A target counts only for the agents of its own site, or whoever serves it could label any agent by linking to it. */
  private read(ids: readonly string[]): Promise<LabelledAgent[]> {
    return this.database.query(sql`
      SELECT id, team, source_labels AS stored, ARRAY(
        SELECT json_build_object('ofSource', options -> 'labels', 'ofEntry', entry.labels, 'labelTeams', label_teams)
        FROM source_target entry JOIN source ON source.id = source_id
        WHERE NOT departed AND ${controlsAgent(sql`agent`)} AND target = ANY(ARRAY[agent.key, agent.card_url] || ARRAY(
          SELECT target FROM target_agent JOIN known_target USING (target)
          WHERE agent_id = agent.id AND known_target.site = agent.site))
        ORDER BY source.id, target
      ) AS entries
      FROM agent WHERE id = ANY(${ids})`);
  }
}
