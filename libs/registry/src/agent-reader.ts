import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { NIL, validate as isUuid } from 'uuid';
import { type Status, STATUSES } from '@app/base';
import { Database, empty, escapeLike, sql, type Sql } from '@app/database';
import type { ProbedInterfaces } from '@app/inspect';
import type { Agent, Health, Review } from './agent.js';
import { ALL_SEEING, type Audience, audienceOf, seenBy, type Viewer } from './audience.js';
import { AGENTS_COUNTER, RESTRICTED_COUNTS } from './counters.js';
import { MAX_NAME_LENGTH } from './events/event.js';
import { healthOf, type HealthRecord, type StoredHealth, withCallOverrides } from './health-record.js';
import { type Listing, toAgent } from './listing.js';
import { agentNotFound, agentRemoved } from './removal.js';

/** A page this small is dropped while the garbage collector can still free it cheaply. */
const SCAN_PAGE_SIZE = 250;
const STATUS_PAGE_SIZE = 1000;
const LARGE_CARD_BYTES = 32 * 1024;
/** Longer than any writer takes from stamping a row to committing it. */
const OVERLAP_START = sql`now() - interval '2 seconds'`;

const agentsFor = (viewer: Viewer) => sql`
  SELECT id, key, card_url AS "cardUrl", served_from AS "servedFrom", host, site, found_by AS "foundBy", profile,
         card_hash AS "cardHash", card_findings AS "cardFindings", trust, revision, listed_at AS "listedAt",
         changed_at AS "changedAt", removed_at AS "removedAt", removal, alias_of AS "aliasOf",
         team, visibility, own_labels AS "ownLabels", source_labels AS "sourceLabels", deprecated,
         review, review_reason AS "reviewReason",
         (SELECT id FROM agent successor WHERE id = agent.replaced_by AND ${seenBy(viewer)}) AS "replacedBy",
         health_record AS "healthRecord",
         CASE WHEN health_record -> 'callOverrides' IS NULL THEN memory -> 'interfaces' END AS interfaces
  FROM agent JOIN check_state USING (id)`;

/** As the index `agent_name` has it. */
const NAME = sql`lower(left(profile ->> 'name', 200))`;

/** `interfaces` is read only for a health record that lacks `callOverrides`. */
type AgentRow = Listing & { healthRecord: HealthRecord; interfaces: ProbedInterfaces | null };

const agentOf = (row: AgentRow): Agent =>
  toAgent(row, row.interfaces ? withCallOverrides(row.healthRecord, row.interfaces) : row.healthRecord);

export interface AgentFilter {
  viewer: Viewer;
  host?: string;
  /** Hosts or sites. */
  anyDomain?: string[];
  statuses?: readonly Status[];
  /** Part of the name, in any case. */
  name?: string;
  /** As in `foundBy`. */
  identifier?: string;
  listedAfter?: Date;
  changedAfter?: Date;
  review?: readonly Review[];
  team?: string[];
  label?: string[];
  provider?: string;
}

export type AgentStatus = Pick<Agent, 'id' | 'name' | 'host' | 'team'> & { status: Status };

/** Rows that one statement wrote share a stamp and commit together, so a stamp that was `seen` need not be read again. */
export interface HealthCursor {
  since: string;
  seen: string[];
}

export interface HealthPoll {
  updates: { id: string; health: Health }[];
  /** What to pass to the next poll. */
  next: HealthCursor;
}

/** To each method that takes a viewer, an agent which that viewer may not see is one that never existed. */
@Injectable()
export class AgentReader {
  private readonly largeReads = pLimit(2);

  constructor(private readonly database: Database) {}

  /** The listed agent with this id or alias. Throws a Problem that says what became of it otherwise. */
  async get(id: string, viewer: Viewer): Promise<Agent> {
    const row = await readListed(id, viewer, (condition) => this.rows(condition, viewer));
    return agentOf(row);
  }

  /** The id of the listed agent with this id or alias. Unlike `get`, it does not read the profile, which may be a mebibyte. */
  async resolveId(id: string, viewer: Viewer): Promise<string> {
    const row = await readListed(id, viewer, (condition) =>
      this.database.query<Pick<Listing, 'id' | 'removal'>>(
        sql`SELECT id, removal FROM agent WHERE ${condition}`,
      ),
    );
    return row.id;
  }

  /** Those of the agents that are listed, in the order of their ids. */
  byIds(ids: readonly string[], viewer: Viewer): Promise<Agent[]> {
    return this.agents(sql`id = ANY(${ids}) AND removal IS NULL ORDER BY id`, viewer);
  }

  /** Listed agents in the order of their ids, which is the order in which they were first listed. */
  page(filter: AgentFilter, afterId: string | undefined, limit: number): Promise<Agent[]> {
    return this.agents(onPage(filter, afterId, limit), filter.viewer);
  }

  /** A page of agents as `cut` leaves them. Each large one is cut before the next is read, so few are ever held whole. */
  async cutPage(
    filter: AgentFilter,
    afterId: string | undefined,
    limit: number,
    cut: (agent: Agent) => Agent,
  ): Promise<Agent[]> {
    const rows = await this.database.query<{ id: string; isLarge: boolean | null }>(sql`
      SELECT id, (
        SELECT octet_length(bytes) > ${LARGE_CARD_BYTES} FROM card_version v
        WHERE v.agent_id = agent.id AND v.revision = agent.revision) AS "isLarge"
      FROM agent JOIN check_state USING (id) WHERE ${onPage(filter, afterId, limit)}`);
    // One that was removed meanwhile is kept, since a short page would be taken for the last.
    const read = async (ids: string[]) => (await this.agents(sql`id = ANY(${ids})`, filter.viewer)).map(cut);
    const agents = await read(rows.filter(({ isLarge }) => !isLarge).map(({ id }) => id));
    for (const { id, isLarge } of rows) if (isLarge) agents.push(...(await this.largeReads(read, [id])));
    return agents.sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  async count(filter: AgentFilter): Promise<number> {
    if (listingConditions(filter).length === 0) {
      const counts = await this.countByStatus(filter.viewer);
      return (filter.statuses ?? STATUSES).reduce((sum, status) => sum + counts[status], 0);
    }
    const tables = filter.statuses ? sql`agent JOIN check_state USING (id)` : sql`agent`;
    const [row] = await this.database.query<{ count: number }>(
      sql`SELECT count(*)::int FROM ${tables} WHERE ${matching(filter)}`,
    );
    return row?.count ?? 0;
  }

  /** From counters that change in the same transaction as the statuses, less the agents that are hidden. */
  async countByStatus(viewer: Viewer): Promise<Record<Status, number>> {
    const rows = await this.database.query<{ status: Status; count: number }>(sql`
      SELECT status, (coalesce(value, 0) - coalesce(hidden.count, 0))::int AS count
      FROM unnest(${STATUSES}::text[]) status LEFT JOIN counter ON name = ${AGENTS_COUNTER}::text || status LEFT JOIN (
        SELECT status, sum(agents) AS count FROM ${RESTRICTED_COUNTS} WHERE NOT ${seenBy(viewer)} GROUP BY status) hidden USING (status)`);
    const counts = rows.map(({ status, count }) => [status, count]);
    return Object.fromEntries(counts) as Record<Status, number>;
  }

  /** Every listed agent, hidden or not, a page at a time. */
  async *scan(): AsyncGenerator<Agent[]> {
    let page = await this.page({ viewer: ALL_SEEING }, undefined, SCAN_PAGE_SIZE);
    while (page.length > 0) {
      // Postgres reads the next page while the caller works on this one. A failure is thrown where it is awaited.
      const next = this.page({ viewer: ALL_SEEING }, page.at(-1)?.id, SCAN_PAGE_SIZE);
      next.catch(() => undefined);
      await setImmediate();
      yield page;
      page = await next;
    }
  }

  /** The status of each listed agent that matches, a page at a time. */
  async *statuses(filter: AgentFilter): AsyncGenerator<AgentStatus[]> {
    let page: AgentStatus[] = [];
    do {
      page = await this.database.query<AgentStatus>(sql`
        SELECT id, left(profile ->> 'name', ${MAX_NAME_LENGTH}::int) AS name, host, team, status
        FROM agent JOIN check_state USING (id) WHERE ${onPage(filter, page.at(-1)?.id, STATUS_PAGE_SIZE)}`);
      yield page;
    } while (page.length === STATUS_PAGE_SIZE);
  }

  /** The health of agents checked since the last poll; most checks make no event. With no cursor, only `next`. */
  async pollHealth({ since, seen }: HealthCursor = { since: 'infinity', seen: [] }): Promise<HealthPoll> {
    const [poll] = await this.database.query<{ checked: [string, StoredHealth][]; next: HealthCursor }>(sql`
      SELECT coalesce(json_agg(json_build_array(id, health_record -> 'health')), '[]') AS checked,
             json_build_object('since', ${OVERLAP_START}, 'seen', ARRAY(
               SELECT stamp FROM unnest(array_agg(DISTINCT updated_at) || ${seen}::timestamptz[]) stamp
               WHERE stamp > ${OVERLAP_START})) AS next
      FROM check_state WHERE updated_at > ${since} AND updated_at <> ALL(${seen}) AND status IS NOT NULL`);
    const { checked, next } = poll!;
    return { updates: checked.map(([id, health]) => ({ id, health: healthOf({ health }) })), next };
  }

  /** The first of a host's origins that serves a listed card from inside the allowed networks, if any does. */
  async firstInsideOrigin(host: string, origins: string[], viewer: Viewer): Promise<string | undefined> {
    const [row] = await this.database.query<{ origin: string }>(sql`
      SELECT origin FROM unnest(${origins}::text[]) WITH ORDINALITY given (origin, place) WHERE EXISTS (
        SELECT FROM agent JOIN check_state USING (id) WHERE ${matching({ host, viewer })}
          AND starts_with(coalesce(served_from, card_url), given.origin || '/') AND memory #>> '{copy,zone}' <> 'public')
      ORDER BY place LIMIT 1`);
    return row?.origin;
  }

  /** Those of the agents that nobody with a key asked for, which are the ones that count to the quota. */
  async listedWithoutKey(ids: readonly string[]): Promise<Set<string>> {
    const rows = await this.database.query<{ id: string }>(
      sql`SELECT id FROM quota_charge WHERE id = ANY(${ids})`,
    );
    return new Set(rows.map(({ id }) => id));
  }

  /** By id, who may see each of these agents. An Agent does not name its submitter, so that is read where it counts. */
  async audiencesOf(agents: readonly Agent[]): Promise<Map<string, Audience>> {
    const audiences = new Map(agents.map((agent) => [agent.id, audienceOf(agent)]));
    const ids = agents.filter(({ review }) => review !== 'approved').map(({ id }) => id);
    if (ids.length === 0) return audiences;
    const rows = await this.database.query<Pick<Listing, 'id' | 'submitter'>>(
      sql`SELECT id, submitter FROM agent WHERE id = ANY(${ids})`,
    );
    for (const { id, submitter } of rows)
      audiences.set(id, audienceOf({ ...agents.find((agent) => agent.id === id)!, submitter }));
    return audiences;
  }

  /** Each agent's current card, as published, unless it has more than `maxBytes`. */
  async cards(ids: readonly string[], viewer: Viewer, maxBytes?: number): Promise<Map<string, Buffer>> {
    const rows = await this.database.query<{ id: string; bytes: Buffer }>(sql`
      SELECT id, bytes FROM agent JOIN card_version v ON v.agent_id = id AND v.revision = agent.revision
      WHERE id = ANY(${ids}) AND ${seenBy(viewer)} ${maxBytes ? sql`AND octet_length(bytes) <= ${maxBytes}` : empty}`);
    return new Map(rows.map(({ id, bytes }) => [id, bytes]));
  }

  private async agents(condition: Sql, viewer: Viewer): Promise<Agent[]> {
    return (await this.rows(condition, viewer)).map(agentOf);
  }

  private rows(condition: Sql, viewer: Viewer): Promise<AgentRow[]> {
    return this.database.query<AgentRow>(sql`${agentsFor(viewer)} WHERE ${seenBy(viewer)} AND ${condition}`);
  }
}

function onPage(filter: AgentFilter, afterId: string | undefined, limit: number): Sql {
  if (filter.statuses && listingConditions(filter).length === 0) {
    // Postgres reads an index in order for one value, but not for a list of them.
    return sql`id IN (
      SELECT id FROM unnest(${filter.statuses}::text[]) wanted, LATERAL (
        SELECT id FROM check_state WHERE status = wanted AND id > ${afterId ?? NIL}
          AND (SELECT ${seenBy(filter.viewer)} FROM agent WHERE agent.id = check_state.id)
        ORDER BY status, id LIMIT ${limit}
      ) earliest ORDER BY id LIMIT ${limit}) ORDER BY id`;
  }
  const after =
    afterId === undefined ? empty : sql`AND agent.id > ${afterId} AND check_state.id > ${afterId}`;
  return sql`${matching(filter)} ${after} ORDER BY id LIMIT ${limit}`;
}

function matching({ statuses, ...filter }: AgentFilter): Sql {
  const listed = sql`removal IS NULL AND ${seenBy(filter.viewer)} ${statuses ? sql`AND status = ANY(${statuses})` : empty}`;
  return listingConditions(filter).reduce((all, condition) => sql`${all} AND ${condition}`, listed);
}

function listingConditions({
  host,
  anyDomain,
  name,
  identifier,
  listedAfter,
  changedAfter,
  review,
  team,
  label,
  provider,
}: AgentFilter): Sql[] {
  return [
    host && sql`host = ${host}`,
    anyDomain && sql`(host = ANY(${anyDomain}) OR site = ANY(${anyDomain}))`,
    name && sql`${NAME} LIKE lower(${`%${escapeLike(name)}%`})`,
    // Looked up first: the planner takes an identifier for common, and would walk the whole listing in order.
    identifier && sql`id = ANY(ARRAY(SELECT id FROM agent WHERE found_by ->> 'identifier' = ${identifier}))`,
    listedAfter && sql`listed_at > ${listedAfter}`,
    changedAfter && sql`changed_at > ${changedAfter}`,
    review && sql`review = ANY(${review})`,
    // Only for one value does Postgres read the index in order.
    team && (team.length === 1 ? sql`team = ${team[0]}` : sql`team = ANY(${team})`),
    // The first condition is that of the index `agent_labels`.
    label && sql`labels <> '{}' AND labels @> ${label}::text[]`,
    provider && sql`lower(trim(profile #>> '{provider,organization}')) = lower(${provider})`,
  ].flatMap((condition) => condition || []);
}

/** What `read` gives of the listed agent with this id or alias. Throws a Problem that says what became of it otherwise. */
async function readListed<Row extends Pick<Listing, 'removal'>>(
  id: string,
  viewer: Viewer,
  read: (condition: Sql) => Promise<Row[]>,
): Promise<Row> {
  const [row] = isUuid(id)
    ? await read(
        sql`id = (SELECT coalesce(alias_of, id) FROM agent WHERE id = ${id} AND ${seenBy(viewer)}) AND ${seenBy(viewer)}`,
      )
    : [];
  if (!row) throw agentNotFound();
  if (row.removal !== null) throw agentRemoved(row.removal);
  return row;
}
