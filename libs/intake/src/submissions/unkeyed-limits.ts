import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { MIB, Problem } from '@app/base';
import { Settings } from '@app/config';
import { Database, sql } from '@app/database';
import type { Zone } from '@app/egress';
import type { Viewer } from '@app/registry';
import { crawlRules } from '../read-failure.js';
import type { StoredReport } from './submission.js';

/** About what a submission's row and index entries take besides its report. */
const ROW_BYTES = 512;
/** One report may take this share of the limit, and a process prunes each time it has written as much. */
const PRUNE_SHARE = 1 / 16;

/** Who asks for a crawl or a validation. */
export interface Requester {
  isTrusted: boolean;
  client: string;
  reach: Zone;
  viewer: Viewer;
}

/** Keeps callers without a key from filling the queue, or the disk with reports. */
@Injectable()
export class UnkeyedLimits {
  private readonly maxReportBytes: number;
  private readonly oneAtATime = pLimit(1);
  private bytesSincePruning = 0;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {
    this.maxReportBytes = settings.unkeyedReportsMib * MIB;
  }

  /** Runs `enqueue` if the client has room. One at a time, so that a burst cannot share the last place. */
  withRoom<Result>(client: string, enqueue: () => Promise<Result>): Promise<Result> {
    return this.oneAtATime(() => this.requireRoom(client).then(enqueue));
  }

  /** Leaves agents out of a report until it is too small to push out everyone else's. */
  shorten(report: StoredReport): StoredReport {
    let room = this.maxReportBytes * PRUNE_SHARE;
    const fits = (agent: object) => room > 0 && (room -= JSON.stringify(agent).length) > 0;
    if (report.listed) return { ...report, listed: report.listed.filter(fits) };
    const previews = report.previews.filter(fits);
    if (previews.length === report.previews.length) return report;
    const message = `The report shows ${previews.length} of ${report.previews.length} agents.`;
    const findings = [...report.findings, crawlRules.finding('report-shortened', '', message)];
    return { ...report, previews, findings };
  }

  /** Notes that a report was stored. Past the limit, the oldest give way. */
  async stored(report: string): Promise<void> {
    this.bytesSincePruning += Buffer.byteLength(report) + ROW_BYTES;
    if (this.bytesSincePruning >= this.maxReportBytes * PRUNE_SHARE) await this.prune();
  }

  async prune(): Promise<void> {
    this.bytesSincePruning = 0;
    await this.database.execute(sql`
      DELETE FROM submission WHERE id IN (
        SELECT id FROM (
          SELECT id, sum(pg_column_size(report) + ${ROW_BYTES}) OVER (ORDER BY finished_at DESC, id) AS bytes
          FROM submission WHERE unkeyed AND finished_at IS NOT NULL
        ) newest_first WHERE bytes > ${this.maxReportBytes})`);
  }

  private async requireRoom(client: string): Promise<void> {
    const [{ own, total } = { own: 0, total: 0 }] = await this.database.query<{
      own: number;
      total: number;
    }>(sql`
      SELECT count(*) FILTER (WHERE client = ${client})::int AS own, count(*)::int AS total
      FROM submission WHERE client IS NOT NULL`);
    const { unkeyedClientQueue, unkeyedTotalQueue } = this.settings;
    if (own >= unkeyedClientQueue)
      throw queueFull(`${unkeyedClientQueue} unfinished submissions from one client`);
    if (total >= unkeyedTotalQueue) throw queueFull(`${unkeyedTotalQueue} unfinished submissions in all`);
  }
}

function queueFull(limit: string): Problem {
  return new Problem({
    status: 429,
    code: 'queue-full',
    detail: `Without a key, this registry holds at most ${limit}.`,
    fix: "Wait for some to finish, or ask this registry's operator for a key.",
    retryAfterSeconds: 10,
  });
}
