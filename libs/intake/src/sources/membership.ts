import { type Database, empty, type Session, sql, type Sql } from '@app/database';
import { seenBy, type Viewer } from '@app/registry';
import type { ImportDraft } from '../imports/import-draft.js';
import { kindOf } from './kinds.js';
import type { Loss } from './read-outcome.js';
import { MAX_LEAVING_SHOWN, type Source } from './source.js';
import type { SourceFetcher } from './source-fetcher.js';

// These statements compare what a source listed before with the targets that a read has stored under an import.
// Those are too new for the planner's statistics, so each statement is written to leave it no join to choose.

const targetsOfSource = (id: string) =>
  sql`SELECT target FROM source_target WHERE source_id = ${id}::uuid AND NOT departed`;
const targetsOfImport = (id: string) => sql`SELECT target FROM import_target WHERE import_id = ${id}::uuid`;

/** Of a target that has a scheme. */
export const hostIn = (target: Sql): Sql => sql`substring(${target} FROM '//([^:/]+)')`;

/** Notes the targets that a whole read lacks, and gives their number. Nothing comes of it until `dropMissing`. */
export async function markMissing(
  transaction: Session,
  id: string,
  importId: string,
  { unclearHosts, gap }: Pick<SourceFetcher, 'unclearHosts' | 'gap'>,
): Promise<number> {
  const host = hostIn(sql`target`);
  // An entry with no labels only points to its host, and may come from the part that was missed.
  const patterns = gap?.wholeDomains.map((domain) => `%.${domain}`).join(' ');
  await transaction.execute(
    sql`UPDATE source_target SET missing = false WHERE source_id = ${id}::uuid AND missing`,
  );
  return transaction.execute(sql`
    UPDATE source_target SET missing = true WHERE source_id = ${id}::uuid AND target = ANY(ARRAY(
      ${targetsOfSource(id)} EXCEPT ${targetsOfImport(importId)}
    )) AND (${host} = ANY(string_to_array(${unclearHosts.join(' ')}, ' '))) IS NOT TRUE
    ${patterns ? sql`AND labels <> '{}' AND ${host} LIKE ANY(string_to_array(${patterns}, ' '))` : empty}`);
}

/** Takes the missing targets off the source. Those of an authoritative source stay as `departed` until their agents are removed. */
export async function dropMissing(
  transaction: Session,
  { id, authoritative }: Pick<Source, 'id' | 'authoritative'>,
): Promise<void> {
  await transaction.execute(sql`
    ${authoritative ? sql`UPDATE source_target SET departed = true, missing = false` : sql`DELETE FROM source_target`}
    WHERE source_id = ${id}::uuid AND missing`);
}

/** What a whole read would take from an authoritative source, of the agents that its maker may see, if it lacks any target. */
export async function lossOf(
  database: Database,
  { id, viewer }: { id: string; viewer: Viewer },
  { importId, last }: ImportDraft,
): Promise<Loss | undefined> {
  const agentIdsOf = (targets: Sql) => sql`SELECT id FROM (${agentsOf(sql`ARRAY(${targets})`)}) led_to`;
  const orphans = orphansOf(sql`ARRAY(TABLE missing)`, id);
  const [loss] = await database.query<Loss>(sql`
    WITH listed AS (${targetsOfSource(id)}), read AS (${targetsOfImport(importId)}),
    missing AS (TABLE listed EXCEPT TABLE read),
    leaving AS (
      SELECT card_url FROM agent
      WHERE removal IS NULL AND ${seenBy(viewer)} AND id = ANY(ARRAY(${orphans} EXCEPT ${agentIdsOf(sql`TABLE read`)}))
    )
    SELECT
      json_build_object('leaving', (SELECT count(*) FROM leaving), 'of', (
        SELECT count(*) FROM agent WHERE removal IS NULL AND ${seenBy(viewer)} AND id = ANY(ARRAY(${agentIdsOf(sql`TABLE listed`)}))
      )) AS agents,
      json_build_object('leaving', (SELECT count(*) FROM missing), 'of', (SELECT count(*) FROM listed)) AS targets,
      EXISTS (SELECT FROM import WHERE source_id = ${id} AND state IN ('queued', 'running')) AS "isCrawling",
      coalesce(shrank_from, (SELECT count(*)::int FROM listed)) AS "shrankFrom",
      NOT EXISTS (SELECT FROM listed WHERE target = ${last?.target}) AND EXISTS (
        SELECT FROM missing
        WHERE starts_with(target, ${last?.typed}) AND NOT starts_with(target, rtrim(${last?.typed}, '/') || '/')
      ) AS "endsInsideTarget",
      ARRAY(SELECT card_url FROM leaving ORDER BY card_url LIMIT ${MAX_LEAVING_SHOWN}) AS "cardUrls"
    FROM source WHERE id = ${id} AND EXISTS (TABLE missing)`);
  return loss;
}

/** The agents that an array of targets led to, each with the site of its target. */
function agentsOf(targets: Sql): Sql {
  return sql`
    SELECT coalesce(alias_of, agent.id) AS id, known_target.site
    FROM target_agent JOIN agent ON agent.id = agent_id LEFT JOIN known_target USING (target)
    WHERE target = ANY(${targets})
    UNION SELECT id, site FROM agent WHERE key = ANY(${targets})`;
}

/**
 * The ids of these targets' agents that no source lists, leaving one source aside. An agent that a target only
 * linked to is left out if its own site is a known target too.
 */
export function orphansOf(targets: Sql, exceptSourceId?: string): Sql {
  const isOther = exceptSourceId ? sql`AND source_id <> ${exceptSourceId}` : empty;
  return sql`
    SELECT DISTINCT a.id FROM (${agentsOf(targets)}) led_to JOIN agent a USING (id)
    WHERE NOT EXISTS (
      SELECT FROM (
        SELECT target, true AS crawled FROM target_agent
        WHERE agent_id = ANY(a.id || ARRAY(SELECT id FROM agent WHERE alias_of = a.id))
        UNION ALL SELECT a.key, false
      ) other
      WHERE EXISTS (SELECT FROM source_target s WHERE s.target = other.target AND NOT departed ${isOther})
         OR (crawled AND a.site <> led_to.site AND (SELECT site FROM known_target k WHERE k.target = other.target) = a.site)
    )`;
}

/** Whether a target's agents need no further crawl. One that once left and could not be read on its return does. */
export const isSettled = (target: Sql, ifNoAgent: boolean): Sql => sql`(
  SELECT coalesce(bool_and(removal IS DISTINCT FROM 'departed'), ${ifNoAgent}::bool) FROM (
    SELECT removal FROM agent WHERE id = ANY(ARRAY(SELECT agent_id FROM target_agent a WHERE a.target = ${target}))
    UNION ALL SELECT removal FROM agent WHERE key = ${target}
  ) led_to)`;

/** Leaves in the import only what needs a crawl now, since recrawls see to the rest. Gives whether any does. */
export async function keepNewTargets(
  transaction: Session,
  { id, kind }: Pick<Source, 'id' | 'kind'>,
  importId: string,
): Promise<boolean> {
  const ofImport = sql`import_id = ${importId}::uuid`;
  const { isSparse = false, isLive, hasInlineCards } = kindOf({ kind });
  await transaction.execute(sql`
    DELETE FROM import_target i WHERE ${ofImport} AND (
      SELECT ${isSettled(sql`i.target`, isSparse)} FROM source_target s
      WHERE s.target = i.target AND source_id = ${id}::uuid AND NOT departed AND s.labels = i.labels
    )`);
  const added = await transaction.execute(sql`
    INSERT INTO source_target (target, source_id, labels, awaited_since)
    SELECT target, ${id}::uuid, labels, ${isLive ? sql`now()` : sql`NULL`} FROM import_target WHERE ${ofImport}
    ON CONFLICT (target, source_id) DO UPDATE SET departed = false, labels = excluded.labels, awaited_since = excluded.awaited_since`);
  if (!hasInlineCards) return added > 0;

  // All the inline cards of a manifest are read in one crawl of it.
  await transaction.execute(sql`
    WITH inline AS (DELETE FROM import_target WHERE ${ofImport} AND target LIKE '%#%' RETURNING *)
    INSERT INTO import_target (import_id, host, target) SELECT import_id, host, split_part(target, '#', 1) FROM inline
    ON CONFLICT DO NOTHING`);
  return added > 0;
}
