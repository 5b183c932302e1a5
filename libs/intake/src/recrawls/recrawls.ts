import { groupCalls, sql } from '@app/database';
import { parseTarget, type Target } from '@app/discovery';
import { type Backlog, BacklogWorker, type Leased } from '@app/queue';
import { type Crawled, Crawler, type CrawlOrigin, GRANT } from '../crawler.js';
import { Headroom } from '../headroom.js';
import { KnownTargets, type Recrawl } from './known-targets.js';
import type { Streaks } from './schedule.js';

const PATIENCE_MS = 30_000;

interface LeasedTarget extends Leased, CrawlOrigin, Streaks {
  target: string;
  /** It was submitted or imported, and has not been read since. */
  requested: boolean;
  /** It was handed in by itself, so it is looked into as thoroughly as it was then. */
  submitted: boolean;
}

/** The targets that are due to be crawled again, since they could not be read or may have new agents. */
@BacklogWorker()
export class Recrawls implements Backlog<LeasedTarget> {
  readonly table = 'known_target';
  readonly columns = sql`
    target, keyed, reach, viewer, found_by AS "foundBy", requested, submitted, ${GRANT} AS "grant",
    barren_crawls AS "barrenCrawls", failed_crawls AS "failedCrawls"`;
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
    const { agentIds, listedIds, failure } = await this.recrawl(target, item, signal);
    await this.reschedule({ ...item, origin: item, target, agentIds, listedIds, failure });
  }

  private async recrawl(
    target: Target,
    item: LeasedTarget,
    signal: AbortSignal,
  ): Promise<Pick<Crawled, 'agentIds' | 'listedIds' | 'failure'>> {
    // A known agent's card URL leads to nothing else, unless it is a home page, and its checks read it anyway.
    const needsCrawl = item.requested || target.url === new URL('/', target.url).href;
    const own = needsCrawl ? [] : await this.crawler.recall([target.url, target.httpUrl ?? target.url], item);
    if (own.length > 0) return { agentIds: own.map(({ id }) => id), listedIds: [] };
    // Labels wait for the first crawl that can read the target, and for no later one.
    return this.crawler.crawl(target, item.requested ? item : { ...item, grant: undefined }, {
      lane: 'routine',
      onlyNew: true,
      relists: item.requested,
      thorough: item.submitted,
      anonymous: !item.keyed,
      patienceMs: PATIENCE_MS,
      signal,
    });
  }
}
