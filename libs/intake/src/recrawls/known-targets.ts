import { Injectable } from '@nestjs/common';
import { v7 as newId } from 'uuid';
import { MINUTE_MS, siteOf } from '@app/base';
import { Settings } from '@app/config';
import { Database, recordset, sql } from '@app/database';
import type { Target } from '@app/discovery';
import { ZONES } from '@app/egress';
import { Chore, END_LEASE, type Leased } from '@app/queue';
import { NO_LABELS } from '@app/registry';
import type { CrawlOrigin } from '../crawler.js';
import { settleFailures } from '../imports/progress.js';
import { SourceLabels } from '../sources/source-labels.js';
import {
  type CrawlOutcome,
  MAX_BARREN_CRAWLS,
  MAX_RETRIES,
  nextCrawl,
  NO_STREAKS,
  type Streaks,
} from './schedule.js';

export interface Crawl extends CrawlOutcome {
  target: Target;
  origin: CrawlOrigin;
  /** The agents that it checked and that are listed. */
  listedIds: string[];
  /** Whether it was handed in by itself, and not in a list. Default false. */
  submitted?: boolean;
}

export interface Recrawl extends Crawl, Leased, Streaks {}

/** A page can link to any number of agents. Only a source needs to know them all. */
const MAX_UNKEYED_LINKS = 10;
export const MAX_UNKEYED_TARGETS = 50_000;
export const MAX_UNKEYED_TARGETS_PER_SITE = 100;

const SCHEDULE_COLUMNS = { barrenCrawls: 'int', failedCrawls: 'int', waitMs: 'float8' };
const DUE_AT = sql`now() + "waitMs" * interval '1 millisecond'`;

/** The targets that are crawled again, and the agents that each has led to. */
@Injectable()
export class KnownTargets {
  private readonly intervalMs: number;

  constructor(
    private readonly database: Database,
    private readonly sourceLabels: SourceLabels,
    settings: Settings,
  ) {
    this.intervalMs = settings.recrawlIntervalSeconds * 1000;
  }

  /**
   * Starts the schedule of targets that were asked for. A known one keeps the widest reach and view that it ever had, and a
   * crawl without a key does not postpone the recrawl of a target that was asked for with one.
   */
  async remember(crawls: readonly Crawl[]): Promise<void> {
    const rows = crawls.map(
      ({ target, origin: { grant = NO_LABELS, ...origin }, submitted = false, ...outcome }) => ({
        id: newId(),
        submitted,
        target: target.text,
        site: siteOf(target.host),
        ...origin,
        ...grant,
        ...this.next(NO_STREAKS, outcome),
        requested: outcome.failure !== undefined,
      }),
    );
    const columns = {
      id: 'uuid',
      target: 'text',
      site: 'text',
      keyed: 'bool',
      reach: 'text',
      foundBy: 'json',
      viewer: 'text[]',
      labels: 'text[]',
      labelTeams: 'text[]',
      requested: 'bool',
      submitted: 'bool',
    };
    const isWider = sql`array_position(${ZONES}::text[], excluded.reach) > array_position(${ZONES}::text[], k.reach)`;
    const isUnderQuota = sql`k.keyed AND NOT excluded.keyed`;
    const awaitsLabels = sql`k.requested AND excluded.labels = '{}'`;
    await this.link(crawls);
    await settleFailures(this.database, crawls);
    await this.database.execute(sql`
      INSERT INTO known_target AS k (id, target, site, keyed, reach, found_by, viewer, labels, label_teams,
                                     barren_crawls, failed_crawls, requested, submitted, due_at)
      SELECT DISTINCT ON (target) id, target, site, keyed, reach, "foundBy", viewer, labels, "labelTeams",
                                  "barrenCrawls", "failedCrawls", requested, submitted, ${DUE_AT}
      FROM ${recordset('r', rows, { ...columns, ...SCHEDULE_COLUMNS })}
      ORDER BY target
      ON CONFLICT (target) DO UPDATE SET
        keyed = k.keyed OR excluded.keyed, submitted = k.submitted OR excluded.submitted,
        reach = CASE WHEN ${isWider} THEN excluded.reach ELSE k.reach END,
        found_by = CASE WHEN ${isWider} THEN excluded.found_by ELSE k.found_by END,
        viewer = ARRAY(SELECT DISTINCT unnest(k.viewer || excluded.viewer)),
        labels = CASE WHEN ${awaitsLabels} THEN k.labels ELSE excluded.labels END,
        label_teams = CASE WHEN ${awaitsLabels} THEN k.label_teams ELSE excluded.label_teams END,
        barren_crawls = excluded.barren_crawls, failed_crawls = excluded.failed_crawls, ${END_LEASE},
        requested = excluded.requested OR (k.requested AND ${isUnderQuota}),
        due_at = CASE WHEN ${isUnderQuota} THEN least(k.due_at, excluded.due_at) ELSE excluded.due_at END`);
    await this.labelFromSources(crawls);
  }

  async nextCrawlAt({ text }: Target): Promise<Date | undefined> {
    return (await this.database.orm.KnownTarget.where({ target: text }).select('dueAt').first())?.dueAt;
  }

  /** Ends the leases of these recrawls. A target that never leads to an agent is dropped, unless a source lists it. */
  async reschedule(recrawls: readonly Recrawl[]): Promise<void> {
    const rows = recrawls.map(({ id, lease, barrenCrawls, failedCrawls, ...outcome }) => ({
      id,
      lease,
      ...this.next({ barrenCrawls, failedCrawls }, outcome),
      isRetry: outcome.failure !== undefined && failedCrawls < MAX_RETRIES,
    }));
    await this.link(recrawls);
    await this.labelFromSources(recrawls);
    await settleFailures(this.database, recrawls);
    await this.database.execute(sql`
      MERGE INTO known_target k
      USING ${recordset('r', rows, { id: 'uuid', lease: 'uuid', isRetry: 'bool', ...SCHEDULE_COLUMNS })}
      ON k.id = r.id AND k.lease = r.lease
      WHEN MATCHED AND "barrenCrawls" >= ${MAX_BARREN_CRAWLS}
        AND NOT EXISTS (SELECT FROM source_target s WHERE s.target = k.target)
        AND NOT EXISTS (SELECT FROM target_agent a WHERE a.target = k.target)
        THEN DELETE
      WHEN MATCHED THEN UPDATE SET
        barren_crawls = "barrenCrawls", failed_crawls = "failedCrawls", due_at = ${DUE_AT},
        requested = requested AND "isRetry", ${END_LEASE}`);
  }

  /** Bounds the targets that only callers without a key asked for. Those with agents stay longest, then the newest. */
  @Chore({ name: 'trim-targets', everyMs: 5 * MINUTE_MS })
  async trim(): Promise<void> {
    await this.database.execute(sql`
      WITH by_site AS (
        SELECT id, misses, row_number() OVER (PARTITION BY site ORDER BY misses, id DESC) AS place
        FROM known_target, LATERAL (SELECT barren_crawls + failed_crawls AS misses) streaks WHERE NOT keyed
      ), excess AS (
        SELECT id FROM by_site WHERE place > ${MAX_UNKEYED_TARGETS_PER_SITE}
        UNION ALL (
          SELECT id FROM by_site WHERE place <= ${MAX_UNKEYED_TARGETS_PER_SITE}
          ORDER BY misses > 0, place, id DESC OFFSET ${MAX_UNKEYED_TARGETS}
        )
      ), dropped AS (
        DELETE FROM known_target WHERE id IN (SELECT id FROM excess) AND NOT keyed RETURNING target
      )
      DELETE FROM target_agent WHERE target IN (SELECT target FROM dropped)`);
  }

  private next(before: Streaks, outcome: CrawlOutcome) {
    return nextCrawl(before, outcome, this.intervalMs, Math.random());
  }

  private labelFromSources(crawls: readonly Crawl[]): Promise<void> {
    return this.sourceLabels.update(
      crawls.flatMap(({ origin, listedIds }) => (origin.foundBy ? listedIds : [])),
    );
  }

  private async link(crawls: readonly Crawl[]): Promise<void> {
    const links = crawls.flatMap(({ target, origin, agentIds }) =>
      agentIds
        .slice(0, origin.keyed ? undefined : MAX_UNKEYED_LINKS)
        .map((id) => ({ target: target.text, id })),
    );
    if (links.length === 0) return;
    await this.database.execute(sql`
      INSERT INTO target_agent (target, agent_id)
      SELECT target, id FROM ${recordset('l', links, { target: 'text', id: 'uuid' })} JOIN agent USING (id)
      ORDER BY target, id
      ON CONFLICT DO NOTHING`);
  }
}
