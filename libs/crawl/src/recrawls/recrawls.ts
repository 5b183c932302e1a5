import { Injectable } from '@nestjs/common';
import { groupCalls, sql } from '@app/database';
import { parseTarget, type Target } from '@app/discovery';
import type { Backlog, Leased } from '@app/queue';
import { Crawler } from '../crawler.js';
import { Headroom } from '../headroom.js';
import type { Origin } from '../origin.js';
import { KnownTargets, type Recrawl } from './known-targets.js';
import type { CrawlOutcome } from './schedule.js';

const PATIENCE_MS = 30_000;

interface LeasedTarget extends Leased, Origin {
  target: string;
  barrenCrawls: number;
}

/** The targets that are due to be crawled again, for agents that have been published since. */
@Injectable()
export class Recrawls implements Backlog<LeasedTarget> {
  readonly table = 'known_target';
  readonly columns = sql`target, keyed, reach, found_by AS "foundBy", barren_crawls AS "barrenCrawls"`;
  readonly batchSize = 20;
  private readonly reschedule = groupCalls(
    (recrawls: readonly Recrawl[]) => this.known.reschedule(recrawls),
    {
      windowMs: 100,
      maxSize: 500,
    },
  );

  constructor(
    private readonly crawler: Crawler,
    private readonly known: KnownTargets,
    private readonly headroom: Headroom,
  ) {}

  get maxInFlight(): number {
    return this.headroom.allow(500);
  }

  async work(item: LeasedTarget, signal: AbortSignal): Promise<void> {
    const target = parseTarget(item.target);
    const { agentIds, retryAfterMs } = await this.recrawl(target, item, signal);
    await this.reschedule({ ...item, origin: item, target, agentIds, retryAfterMs });
  }

  private async recrawl(target: Target, origin: Origin, signal: AbortSignal): Promise<CrawlOutcome> {
    // A known agent's card URL leads to nothing else, unless it is a home page, and its checks read it anyway.
    const isHome = target.url === new URL('/', target.url).href;
    const own = isHome ? [] : await this.crawler.recall([target.url, target.httpUrl ?? target.url], origin);
    if (own.length > 0) return { agentIds: own.map(({ id }) => id) };
    return this.crawler.crawlInBackground(target, origin, { onlyNew: true, patienceMs: PATIENCE_MS, signal });
  }
}
