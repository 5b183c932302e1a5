import { Injectable } from '@nestjs/common';
import { Database, recordset, sql } from '@app/database';
import type { Chore } from '@app/queue';
import { Moderation } from '@app/registry';

const BATCH_SIZE = 1000;

interface Departure {
  sourceId: string;
  target: string;
}

/** Removes the agents of targets that have left an authoritative source. */
@Injectable()
export class RemoveDeparted implements Chore {
  readonly everyMs = 2000;

  constructor(
    private readonly database: Database,
    private readonly moderation: Moderation,
  ) {}

  async run(): Promise<void> {
    const departures = await this.ripe();
    if (departures.length === 0) return;
    await this.moderation.removeDeparted(await this.orphans(departures.map(({ target }) => target)));
    await this.forget(departures);
  }

  /** A source's new targets are crawled first: they may be the same agents, under another spelling. */
  private ripe(): Promise<Departure[]> {
    return this.database.query(sql`
      SELECT source_id AS "sourceId", target FROM source_target s
      WHERE departed AND NOT EXISTS (SELECT FROM import WHERE source_id = s.source_id AND state IN ('queued', 'running'))
      LIMIT ${BATCH_SIZE}`);
  }

  /** The agents of these targets that no source lists. A mere link gives a site no say over another's known agent. */
  private async orphans(targets: string[]): Promise<string[]> {
    const rows = await this.database.query<{ id: string }>(sql`
      WITH led_to AS (
        SELECT coalesce(alias_of, agent.id) AS id, known_target.site
        FROM target_agent JOIN agent ON agent.id = agent_id LEFT JOIN known_target USING (target)
        WHERE target = ANY(${targets})
        UNION SELECT id, site FROM agent WHERE key = ANY(${targets})
      )
      SELECT DISTINCT a.id FROM led_to JOIN agent a USING (id)
      WHERE NOT EXISTS (
        SELECT FROM (
          SELECT target, true AS crawled FROM target_agent
          WHERE agent_id = ANY(a.id || ARRAY(SELECT id FROM agent WHERE alias_of = a.id))
          UNION ALL SELECT a.key, false
        ) other
        WHERE EXISTS (SELECT FROM source_target s WHERE s.target = other.target AND NOT departed)
           OR (crawled AND a.site <> led_to.site AND (SELECT site FROM known_target k WHERE k.target = other.target) = a.site)
      )`);
    return rows.map(({ id }) => id);
  }

  private async forget(departures: Departure[]): Promise<void> {
    await this.database.execute(sql`
      WITH gone AS (
        DELETE FROM source_target s USING ${recordset('d', departures, { sourceId: 'uuid', target: 'text' })}
        WHERE s.target = d.target AND source_id = "sourceId" AND departed
        RETURNING s.target
      ), unlisted AS (
        SELECT target FROM gone
        WHERE NOT EXISTS (SELECT FROM source_target s WHERE s.target = gone.target AND NOT departed)
      ), unlinked AS (
        DELETE FROM target_agent WHERE target IN (SELECT target FROM unlisted)
      )
      DELETE FROM known_target WHERE target IN (SELECT target FROM unlisted)`);
  }
}
