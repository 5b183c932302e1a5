// Whoever may add an entry to a live source, as by making a Service, can point it at anyone's agent: with an external name,
// a link or a redirect. These conditions keep such an entry from labelling or removing that agent. In each, `entry` is a
// row of source_target.
import { sql, type Sql } from '@app/database';
import { LIVE_KINDS } from './kinds.js';
import { hostIn } from './membership.js';

export const LIVE_SOURCES = sql`SELECT id FROM source WHERE kind = ANY(${LIVE_KINDS}::text[])`;

/** A live source gives labels to every target at an entry's own name, and none to one at another name. */
const IS_POINTER = sql`(entry.source_id IN (${LIVE_SOURCES}) AND entry.labels = '{}')`;

/** Its target was also submitted, imported, or first listed by another source. */
const IS_SHARED = sql`EXISTS (
  SELECT FROM known_target k, source WHERE k.target = entry.target AND source.id = entry.source_id
    AND (submitted OR starts_with(source.url, k.found_by ->> 'from') IS NOT TRUE))`;

/** Its target must still be recrawled after it has left. */
export const POINTS_AT_SHARED_TARGET = sql`(${IS_POINTER} AND ${IS_SHARED})`;

/** Hosts are compared, because all the names of a cluster are one site. */
export const controlsAgent = (agent: Sql): Sql => sql`(
  entry.source_id NOT IN (${LIVE_SOURCES}) OR (NOT ${IS_POINTER} AND ${hostIn(sql`entry.target`)} = ${agent}.host))`;

/** Whether one of these departed targets controls the agent, or the agent is known through them alone. */
export const leavesWith = (agent: Sql, sourceId: string, targets: readonly string[]): Sql => sql`EXISTS (
  SELECT FROM source_target entry
  WHERE source_id = ${sourceId}::uuid AND target = ANY(${targets}::text[]) AND (${controlsAgent(agent)} OR (
    (${agent}.found_by ->> 'hook' = 'source' OR ${agent}.found_by ->> 'from' = entry.target)
    AND EXISTS (SELECT FROM target_agent WHERE target = entry.target AND agent_id = ${agent}.id) AND NOT ${IS_SHARED}
    AND NOT EXISTS (SELECT FROM target_agent WHERE agent_id = ${agent}.id AND target <> ALL(${targets}::text[]))
  )))`;
