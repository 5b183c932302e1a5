import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { cachedBriefly, MINUTE_MS } from '@app/base';
import { Database, groupCalls, recordset, type Sql, sql } from '@app/database';
import { Chore } from '@app/queue';
import type { Pause } from '../exchange.js';
import {
  type BookedTime,
  type TurnGrant,
  grantTurns,
  lengthMsOf,
  nothingBooked,
  type PlaceInLine,
  quietLimitMs,
  type TurnRequest,
} from './budget.js';
import { lastToEnd, type PacingStore } from './store.js';

/** A statement costs about as much as a whole check, so background requests wait this long to share one. */
const GATHER_MS = 10;
const LINE_GROUPING = { windowMs: 50, maxSize: 1000 };

const MS = sql`interval '1 millisecond'`;
const msUntil = (time: Sql) => sql`greatest(0, date_part('epoch', ${time} - now()) * 1000)`;
/** Null for a lane that is not booked. The column would round the present up, and the lane would seem booked for a moment. */
const laneTime = (ms: Sql) => sql`now() + nullif(${ms}, 0) * ${MS}`;

/** The columns of a host's two lines. */
const OWN_LINE = { endsAt: sql`line_ends_at`, interval: sql`line_interval_ms` };
const FOREIGN_LINE = { endsAt: sql`foreign_line_ends_at`, interval: sql`foreign_line_interval_ms` };
type LineColumns = typeof OWN_LINE;

const isCrowded = ({ endsAt, interval }: LineColumns) => sql`${endsAt} > now() + ${interval} * ${MS}`;

interface StoredBudget extends BookedTime {
  host: string;
  /** Every booking moves this on, so it also tells whether the row has changed since it was read. */
  freeAt: string | null;
}

/** What some grants add to a host's budget, and what they assumed of it. Times are in ms from now. */
interface Booking extends Partial<Omit<BookedTime, 'total'>> {
  host: string;
  addedMs: number;
  /** The booking holds if the host is booked no further than this, */
  assumedTotal?: number;
  /** or if nothing was booked since this was read. */
  assumedFreeAt?: string | null;
}

const BOOKING_COLUMNS = {
  host: 'text',
  addedMs: 'float8',
  assumedTotal: 'float8',
  assumedFreeAt: 'timestamptz',
  submission: 'float8',
  routine: 'float8',
  foreign: 'float8',
} as const;

interface BookingResult {
  host: string;
  /** Whether another worker came first, so that nothing was booked. */
  missed: boolean;
  ownCrowded: boolean | null;
  foreignCrowded: boolean | null;
}

/** One host's answers, which stand once their booking is stored. Refusals alone book nothing. */
interface Proposal {
  host: string;
  grants: TurnGrant[];
  booking?: Booking;
}

/** Most hosts are quiet, and then the answers are known without reading their rows. */
function proposeIfQuiet(host: string, requests: readonly TurnRequest[]): Proposal | undefined {
  const assumedTotal = quietLimitMs(requests[0]!.gapMs, requests[0]!.spares);
  const booked = { ...nothingBooked(), total: assumedTotal };
  const grants = grantTurns(booked, requests);
  if (!grants.every((grant) => grant.granted && grant.waitMs < 1)) return undefined;
  return { host, grants, booking: { host, addedMs: booked.total - assumedTotal, assumedTotal } };
}

function propose({ host, freeAt, ...booked }: StoredBudget, requests: readonly TurnRequest[]): Proposal {
  const before = booked.total;
  const grants = grantTurns(booked, requests);
  if (!grants.some(({ granted }) => granted)) return { host, grants };
  const { total, ...lanes } = booked;
  return { host, grants, booking: { host, addedMs: total - before, assumedFreeAt: freeAt, ...lanes } };
}

function markCrowded(grants: TurnGrant[], requests: readonly TurnRequest[], result: BookingResult): void {
  for (const [index, grant] of grants.entries()) {
    const crowded = requests[index]!.lane === 'foreign' ? result.foreignCrowded : result.ownCrowded;
    if (grant.granted && crowded) grant.crowded = true;
  }
}

interface CrowdedHost {
  host: string;
  foreign: boolean;
  intervalSeconds: number;
  effectiveIntervalSeconds: number;
}

/**
 * The store that all workers share. A host's budget and lines are one row of `host_budget`, kept as times on the
 * database's clock so that workers' clocks need not agree. Pauses are mostly of single URLs, and have their own table.
 */
@Injectable()
export class SharedPacing implements PacingStore {
  /** Takes the last place in a line, and tells in how many ms that is. */
  readonly joinLine = this.groupedByLine<PlaceInLine & { notBeforeMs: number }>(
    ({ endsAt, interval }, added, { host, intervalMs }, places) => {
      const start = sql`now() + ${Math.min(...places.map(({ notBeforeMs }) => notBeforeMs))}::float8 * ${MS}`;
      return sql`
        INSERT INTO host_budget (host, free_at, ${endsAt}, ${interval})
        VALUES (${host}, now(), ${start} + ${added}, ${intervalMs})
        ON CONFLICT (host) DO UPDATE
        SET ${endsAt} = greatest(host_budget.${endsAt} + ${added}, excluded.${endsAt}), ${interval} = ${intervalMs}`;
    },
  );

  /** Does the same only if the line is longer than the interval. */
  readonly rejoinLine = this.groupedByLine<PlaceInLine>(
    ({ endsAt, interval }, added, { host, intervalMs }) => sql`
      UPDATE host_budget SET ${endsAt} = ${endsAt} + ${added}, ${interval} = ${intervalMs}
      WHERE host = ${host} AND ${endsAt} > now() + ${intervalMs}::float8 * ${MS}`,
  );

  private readonly prompt = new DataLoader((all: readonly TurnRequest[]) => this.answer(all), {
    cache: false,
  });
  private readonly gathered = new DataLoader((all: readonly TurnRequest[]) => this.answer(all), {
    cache: false,
    batchScheduleFn: (dispatch) => setTimeout(dispatch, GATHER_MS),
  });
  private readonly allPauses = cachedBriefly(() => this.readPauses(sql`true`));

  constructor(private readonly database: Database) {}

  reserve(request: TurnRequest): Promise<TurnGrant> {
    return (request.lane === 'submission' ? this.prompt : this.gathered).load(request);
  }

  async findPause(keys: () => string[], fresh: boolean): Promise<Pause | undefined> {
    const byKey = await (fresh ? this.readPauses(sql`key = ANY(${keys()})`) : this.allPauses());
    return byKey.size === 0 ? undefined : lastToEnd(keys().map((key) => byKey.get(key)));
  }

  async savePause(keys: readonly string[], pause: Pause): Promise<void> {
    const { url, scope, status, until } = pause;
    // Rows are locked in one order, so that two workers' statements cannot deadlock.
    await this.database.execute(sql`
      INSERT INTO pause (key, url, whole_host, status, since, until)
      SELECT key, ${url}, ${scope === 'host'}, ${status}, now(), ${new Date(until)}
      FROM unnest(${[...new Set(keys)]}::text[]) AS key ORDER BY key COLLATE "C"
      ON CONFLICT (key) DO UPDATE
      SET (url, whole_host, status, since, until) =
          (excluded.url, excluded.whole_host, excluded.status, excluded.since, excluded.until)
      WHERE pause.until < excluded.until`);
    const byKey = await this.allPauses();
    for (const key of keys) byKey.set(key, lastToEnd([byKey.get(key), pause]) ?? pause);
  }

  /** The hosts whose line is longer than the interval, the longest first. */
  async crowdedHosts(limit: number): Promise<{ items: CrowdedHost[]; total: number }> {
    const crowded = (line: LineColumns) => sql`
      SELECT host, ${line === FOREIGN_LINE}::boolean AS "foreign", ${line.interval} / 1000 AS "intervalSeconds",
        ceil(${msUntil(line.endsAt)} / 1000) AS "effectiveIntervalSeconds"
      FROM host_budget WHERE ${isCrowded(line)}`;
    const rows = await this.database.query<CrowdedHost & { total: number }>(sql`
      SELECT *, count(*) OVER ()::int AS total FROM (${crowded(OWN_LINE)} UNION ALL ${crowded(FOREIGN_LINE)}) AS line
      ORDER BY "effectiveIntervalSeconds" DESC LIMIT ${limit}`);
    return { items: rows.map(({ total: _total, ...host }) => host), total: rows[0]?.total ?? 0 };
  }

  /** A host with no row has nothing booked. Those asked within the hour keep theirs, to be updated in place. */
  @Chore({ name: 'forget-idle-hosts', everyMs: 10 * MINUTE_MS })
  async forgetIdle(): Promise<void> {
    await this.database.execute(sql`
      DELETE FROM host_budget WHERE host IN (
        SELECT host FROM host_budget
        WHERE greatest(free_at, line_ends_at, foreign_line_ends_at) < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)`);
    await this.database.execute(sql`
      DELETE FROM pause WHERE key IN (SELECT key FROM pause WHERE until < now() FOR UPDATE SKIP LOCKED)`);
  }

  /** Decides here, books the decisions in one statement, and decides again wherever another worker came first. */
  private async answer(requests: readonly TurnRequest[]): Promise<TurnGrant[]> {
    const open = Map.groupBy(requests, ({ host }) => host);
    const answered = new Map<string, TurnGrant[]>();
    let proposals = [...open].flatMap(([host, own]) => proposeIfQuiet(host, own) ?? []);
    for (;;) {
      const results = await this.book(proposals.flatMap(({ booking }) => booking ?? []));
      for (const { host, grants } of proposals) {
        const result = results.get(host);
        if (result?.missed) continue;
        if (result) markCrowded(grants, open.get(host)!, result);
        answered.set(host, grants);
        open.delete(host);
      }
      if (open.size === 0) return requests.map(({ host }) => answered.get(host)!.shift()!);
      const budgets = await this.readBudgets([...open.keys()]);
      proposals = budgets.map((budget) => propose(budget, open.get(budget.host)!));
    }
  }

  /** Stores the bookings whose assumptions hold. There is a result only for a host that was missed or is crowded. */
  private async book(bookings: readonly Booking[]): Promise<Map<string, BookingResult>> {
    if (bookings.length === 0) return new Map();
    // Rows are locked in one order, so that two workers' statements cannot deadlock.
    const results = await this.database.query<BookingResult>(
      sql`
      WITH booking AS (SELECT * FROM ${recordset('booking', bookings, BOOKING_COLUMNS)}), booked AS (
        INSERT INTO host_budget AS budget (host, free_at, submission_at, routine_at, foreign_at)
        SELECT host, now() + "addedMs" * ${MS}, ${laneTime(sql`submission`)}, ${laneTime(sql`routine`)}, ${laneTime(sql`"foreign"`)}
        FROM booking ORDER BY host COLLATE "C"
        ON CONFLICT (host) DO UPDATE SET
          free_at = excluded.free_at + (greatest(budget.free_at, now()) - now()),
          submission_at = greatest(budget.submission_at, excluded.submission_at),
          routine_at = greatest(budget.routine_at, excluded.routine_at),
          foreign_at = greatest(budget.foreign_at, excluded.foreign_at)
        WHERE budget.free_at <= now() OR budget.free_at <= (
          SELECT coalesce("assumedFreeAt", now() + "assumedTotal" * ${MS}) FROM booking WHERE host = excluded.host)
        RETURNING host, ${isCrowded(OWN_LINE)} AS "ownCrowded", ${isCrowded(FOREIGN_LINE)} AS "foreignCrowded")
      SELECT host, booked.host IS NULL AS missed, "ownCrowded", "foreignCrowded"
      FROM booking LEFT JOIN booked USING (host) WHERE booked.host IS NULL OR "ownCrowded" OR "foreignCrowded"`,
      { prepare: true },
    );
    return new Map(results.map((result) => [result.host, result]));
  }

  private readBudgets(hosts: readonly string[]): Promise<StoredBudget[]> {
    return this.database.query<StoredBudget>(sql`
      SELECT host, free_at::text AS "freeAt", ${msUntil(sql`free_at`)} AS total,
        ${msUntil(sql`submission_at`)} AS submission, ${msUntil(sql`routine_at`)} AS routine,
        ${msUntil(sql`foreign_at`)} AS "foreign"
      FROM unnest(${hosts}::text[]) AS host LEFT JOIN host_budget USING (host)`);
  }

  private async readPauses(condition: Sql): Promise<Map<string, Pause>> {
    const rows = await this.database.query<Pause & { key: string }>(
      sql`
      SELECT key, url, CASE WHEN whole_host THEN 'host' ELSE 'url' END AS scope, status,
        (extract(epoch FROM until) * 1000)::float8 AS until
      FROM pause WHERE until > now() AND ${condition}`,
      { prepare: true },
    );
    return new Map(rows.map(({ key, ...pause }) => [key, pause]));
  }

  /** Places that are wanted at about the same time share one statement for each line. */
  private groupedByLine<Place extends PlaceInLine>(
    lengthen: (line: LineColumns, added: Sql, first: Place, places: Place[]) => Sql,
  ): (place: Place) => Promise<number | undefined> {
    return groupCalls(async (all: readonly Place[]) => {
      const turnsInMs = new Map<Place, number>();
      for (const places of Map.groupBy(all, ({ host, foreign }) => `${foreign} ${host}`).values()) {
        const first = places[0]!;
        const line = first.foreign ? FOREIGN_LINE : OWN_LINE;
        const statement = lengthen(line, sql`${lengthMsOf(places)}::float8 * ${MS}`, first, places);
        const [row] = await this.database.query<{ endsInMs: number }>(
          sql`${statement} RETURNING ${msUntil(line.endsAt)} AS "endsInMs"`,
        );
        if (!row) continue;
        let inMs = row.endsInMs;
        for (const place of places.toReversed()) turnsInMs.set(place, (inMs -= lengthMsOf([place])));
      }
      return all.map((place) => turnsInMs.get(place));
    }, LINE_GROUPING);
  }
}
