import { type Database, sql } from '@app/database';
import { isSettled } from './membership.js';

export const MAX_WAIT_SECONDS = 900;
/** A target waits for this share of the time that it has been listed. */
export const SHARE_OF_AGE = 0.1;
/** And for this long for each newer one, so that thousands which never answer make only a few crawls a second. */
const SECONDS_PER_NEWER = 0.5;

/**
 * Brings forward the recrawls of a source's targets that have no agent yet. A Service is usually made before its
 * pods answer, and the usual retries would find them minutes or a day later.
 */
export async function recrawlAwaitedSooner(database: Database, sourceId: string): Promise<void> {
  const isAwaited = sql`source_id = ${sourceId}::uuid AND awaited_since IS NOT NULL`;
  await database.execute(sql`
    UPDATE source_target s SET awaited_since = NULL WHERE ${isAwaited} AND ${isSettled(sql`s.target`, false)}`);
  await database.execute(sql`
    WITH awaited AS (
      SELECT target, now() + make_interval(secs => least(${MAX_WAIT_SECONDS}::float8, greatest(
        extract(epoch FROM now() - awaited_since) * ${SHARE_OF_AGE}::float8,
        row_number() OVER (ORDER BY awaited_since DESC, target) * ${SECONDS_PER_NEWER}::float8
      ))) AS due_at
      FROM source_target WHERE ${isAwaited} AND NOT departed
    ), late AS (
      SELECT id, awaited.due_at FROM known_target k JOIN awaited USING (target)
      WHERE k.due_at > awaited.due_at AND lease IS NULL FOR NO KEY UPDATE OF k SKIP LOCKED
    )
    UPDATE known_target k SET due_at = late.due_at, requested = true FROM late WHERE k.id = late.id`);
}
