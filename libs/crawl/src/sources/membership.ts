import { type Session, sql } from '@app/database';
import type { Source } from './source.js';

// Both functions compare what a source listed before with the targets that a read has stored under an import.
// Those are too new for the planner's statistics, so each statement is written to leave it no join to choose.

/** Notes the targets that the source no longer lists. Only an authoritative source's have more to come. */
export async function markDepartures(
  transaction: Session,
  { id, authoritative }: Pick<Source, 'id' | 'authoritative'>,
  importId: string,
): Promise<void> {
  await transaction.execute(sql`
    ${authoritative ? sql`UPDATE source_target SET departed = true` : sql`DELETE FROM source_target`}
    WHERE source_id = ${id}::uuid AND target = ANY(ARRAY(
      SELECT target FROM source_target WHERE source_id = ${id}::uuid
      EXCEPT SELECT target FROM import_target WHERE import_id = ${importId}::uuid
    ))`);
}

/** Leaves in the import only what needs a crawl now, since recrawls see to the rest. Gives whether any does. */
export async function keepNewTargets(
  transaction: Session,
  { id, kind }: Pick<Source, 'id' | 'kind'>,
  importId: string,
): Promise<boolean> {
  const ofImport = sql`import_id = ${importId}::uuid`;
  // Most domains in a list have no agent. The other kinds name agents, so one that is missing is tried again. So is
  // one that once left and could not be read on its return, since no recrawl would bring it back.
  const isSettled = sql`(
    SELECT coalesce(bool_and(removal IS DISTINCT FROM 'departed'), ${kind === 'list'}::bool) FROM (
      SELECT removal FROM agent WHERE id = ANY(ARRAY(SELECT agent_id FROM target_agent a WHERE a.target = i.target))
      UNION ALL SELECT removal FROM agent WHERE key = i.target
    ) led_to)`;
  await transaction.execute(sql`
    DELETE FROM import_target i WHERE ${ofImport} AND (
      SELECT ${isSettled} FROM source_target s
      WHERE s.target = i.target AND source_id = ${id}::uuid AND NOT departed
    )`);
  const added = await transaction.execute(sql`
    INSERT INTO source_target (target, source_id) SELECT target, ${id}::uuid FROM import_target WHERE ${ofImport}
    ON CONFLICT (target, source_id) DO UPDATE SET departed = false`);
  if (kind !== 'manifest') return added > 0;

  // All the inline cards of a manifest are read in one crawl of it.
  await transaction.execute(sql`
    WITH inline AS (DELETE FROM import_target WHERE ${ofImport} AND target LIKE '%#%' RETURNING *)
    INSERT INTO import_target (import_id, host, target) SELECT import_id, host, split_part(target, '#', 1) FROM inline
    ON CONFLICT DO NOTHING`);
  return added > 0;
}
