import { Injectable } from '@nestjs/common';
import { NIL, v7 as newId } from 'uuid';
import { DAY_MS, MINUTE_MS, siteAt } from '@app/base';
import { Database, recordset, sql } from '@app/database';
import { parseTarget } from '@app/discovery';
import { Chore } from '@app/queue';
import { EVERY_TEAM, Moderation, seenBy } from '@app/registry';
import { POINTS_AT_SHARED_TARGET, leavesWith, LIVE_SOURCES } from './live-entries.js';
import { hostIn, orphansOf } from './membership.js';

/** The chore is woken when a source has been read and when an import ends. */
export const REMOVE_DEPARTED = 'remove-departed';
const BATCH_SIZE = 1000;
/** A new target that cannot be read may redirect to any agent, so all removals wait for its first two retries. */
export const SHORT_WAIT_MS = 3 * MINUTE_MS;
/** The removal of an agent with a similar address waits for all its retries. */
export const LONG_WAIT_MS = DAY_MS;

interface Departure {
  sourceId: string;
  target: string;
  /** Of the agents that it led to. */
  cardUrls: string[];
}

/** Removes the agents of targets that have left an authoritative source. */
@Injectable()
export class RemoveDeparted {
  constructor(
    private readonly database: Database,
    private readonly moderation: Moderation,
  ) {}

  @Chore({ name: REMOVE_DEPARTED, everyMs: MINUTE_MS })
  async run(): Promise<void> {
    let batch = await this.departuresAfter({ target: '', sourceId: NIL });
    for (let last; (last = batch.at(-1)); batch = await this.departuresAfter(last)) {
      const departures = await this.withoutDoubtful(batch);
      if (departures.length === 0) continue;
      await this.moderation.removeDeparted(await this.orphans(departures));
      await this.forget(departures);
    }
  }

  /**
   * A source's new targets are crawled first: they may be the same agents, under another spelling. After a
   * confirmation it is read again first, since it may have been mended. A live source has one spelling for each host, so
   * only that host's crawls are waited for.
   */
  private departuresAfter({ target, sourceId }: Omit<Departure, 'cardUrls'>): Promise<Departure[]> {
    return this.database.query(sql`
      SELECT source_id AS "sourceId", target, ARRAY(
        SELECT card_url FROM agent WHERE id = ANY(ARRAY(SELECT agent_id FROM target_agent a WHERE a.target = s.target))
      ) AS "cardUrls"
      FROM source_target s
      WHERE departed AND (target, source_id) > (${target}, ${sourceId}::uuid)
        AND NOT EXISTS (
          SELECT FROM import i WHERE source_id = s.source_id AND state IN ('queued', 'running') AND (
            s.source_id NOT IN (${LIVE_SOURCES})
            OR EXISTS (SELECT FROM import_crawl WHERE import_id = i.id AND host = ${hostIn(sql`s.target`)})
            OR EXISTS (SELECT FROM import_target WHERE import_id = i.id AND host = ${hostIn(sql`s.target`)})
          ))
        AND NOT (awaited_since IS NOT NULL AND EXISTS (SELECT FROM known_target k WHERE k.target = s.target AND leased_until > now()))
        AND source_id NOT IN (SELECT id FROM source WHERE last_read ->> 'confirmedAt' IS NOT NULL)
        AND source_id NOT IN (SELECT "sourceId" FROM (${unreadTargets(SHORT_WAIT_MS)}) unread)
      ORDER BY target, source_id LIMIT ${BATCH_SIZE}`);
  }

  /** Leaves out each departure that may be a respelling, because a similar new target of its source could not be read yet. */
  private async withoutDoubtful(departures: Departure[]): Promise<Departure[]> {
    const urlsOf = ({ target, cardUrls }: Departure) => [parseTarget(target).url, ...cardUrls];
    const sites = new Set(departures.flatMap(urlsOf).map(siteAt));
    const unread = await this.database.query<{ sourceId: string; site: string; target: string }>(
      sql`${unreadTargets(LONG_WAIT_MS)} AND site = ANY(${[...sites]})`,
    );
    const bySite = Map.groupBy(
      unread.map((row) => ({ ...row, url: new URL(parseTarget(row.target).url) })),
      ({ sourceId, site }) => `${sourceId} ${site}`,
    );
    const isDoubtful = (departure: Departure) =>
      urlsOf(departure).some((old) => {
        const oldUrl = new URL(old);
        return bySite.get(`${departure.sourceId} ${siteAt(old)}`)?.some(({ url }) => mayLeadTo(url, oldUrl));
      });
    return departures.filter((departure) => !isDoubtful(departure));
  }

  /**
   * The agents of these targets that no source lists. A source removes none that is hidden from its maker, and a
   * team's only if its maker could by hand.
   */
  private async orphans(departures: Departure[]): Promise<string[]> {
    const ids: string[] = [];
    for (const [id, own] of Map.groupBy(departures, ({ sourceId }) => sourceId)) {
      const source = await this.database.orm.Source.select('viewer', 'labelTeams').first({ id });
      if (!source) continue;
      const { viewer, labelTeams } = source;
      const hasSay = labelTeams.includes(EVERY_TEAM)
        ? sql`true`
        : sql`(a.team IS NULL OR a.team = ANY(${labelTeams}::text[]))`;
      const targets = own.map(({ target }) => target);
      const rows = await this.database.query<{ id: string }>(sql`
        ${orphansOf(sql`${targets}::text[]`)} AND ${seenBy(viewer)} AND ${hasSay}
        AND (${id}::uuid NOT IN (${LIVE_SOURCES}) OR ${leavesWith(sql`a`, id, targets)})`);
      ids.push(...rows.map((row) => row.id));
    }
    return ids;
  }

  private async forget(departures: Departure[]): Promise<void> {
    const rows = departures.map(({ sourceId, target }) => ({ sourceId, target }));
    await this.database.execute(sql`
      WITH gone AS (
        DELETE FROM source_target entry USING ${recordset('d', rows, { sourceId: 'uuid', target: 'text' })}
        WHERE entry.target = d.target AND source_id = "sourceId" AND departed
        RETURNING entry.target, ${POINTS_AT_SHARED_TARGET} AS borrowed
      ), unlisted AS (
        SELECT target FROM gone
        WHERE NOT borrowed AND NOT EXISTS (SELECT FROM source_target s WHERE s.target = gone.target AND NOT departed)
      ), unlinked AS (
        DELETE FROM target_agent WHERE target IN (SELECT target FROM unlisted)
      )
      DELETE FROM known_target WHERE target IN (SELECT target FROM unlisted)`);
  }
}

/** The sources' targets that were first seen within this time, and wait for a retry. Ids are ordered by time. */
const unreadTargets = (withinMs: number) => sql`
  SELECT source_id AS "sourceId", site, target FROM known_target JOIN source_target USING (target)
  WHERE requested AND NOT departed AND source_id NOT IN (${LIVE_SOURCES})
    AND id > ${newId({ msecs: Date.now() - withinMs })}::uuid`;

/**
 * Whether a target is likely to lead to what is at a URL: it must name the same host or a parent domain. The well-known card
 * of one tenant, such as `/7/.well-known/agent-card.json`, is taken to be that tenant's.
 */
export function mayLeadTo(target: URL, url: URL): boolean {
  if (!`.${url.hostname}`.endsWith(`.${target.hostname.replace(/^www\./, '')}`)) return false;
  const tenant = /^(.+)\/\.well-known\/agent(?:-card)?\.json$/.exec(target.pathname)?.[1];
  return tenant === undefined || `${url.pathname}/`.startsWith(`${tenant}/`);
}
