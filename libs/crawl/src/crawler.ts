import { Injectable, Logger } from '@nestjs/common';
import type { Finding } from '@app/card';
import { groupCalls, isUnavailable } from '@app/database';
import { agentKey, type Target } from '@app/discovery';
import { isWithinReach } from '@app/egress';
import { type InspectOptions, Inspector, type Report } from '@app/inspect';
import { QuietLog } from '@app/lifecycle';
import { type Check, type KnownAgent, Registry } from '@app/registry';
import type { Origin } from './origin.js';

type CrawlOptions = Pick<
  InspectOptions<KnownAgent>,
  'lane' | 'patienceMs' | 'signal' | 'onFetch' | 'onlyNew' | 'cardOnly'
>;

export interface Crawled extends Omit<Report, 'checks'> {
  /** The agents that were checked and are listed. */
  listedIds: string[];
  /** Those, and every other known agent that the target points to. */
  agentIds: string[];
}

/** Crawls one target, and stores each agent as soon as it has been checked. */
@Injectable()
export class Crawler {
  private readonly log = new QuietLog(new Logger(Crawler.name));
  /** Every crawl asks, and a query for each would cost more than its requests. */
  private readonly knownAt = groupCalls(
    async (asked: readonly string[][]) => {
      const known = await this.registry.recall(asked.flat());
      const byKey = new Map<string, KnownAgent[]>([
        // A manifest's URL with an empty fragment stands for all its inline cards.
        ...Map.groupBy(known, ({ cardUrl }) => agentKey(cardUrl).replace(/#.*/, '#')),
        ...Map.groupBy(known, ({ cardUrl }) => agentKey(cardUrl)),
      ]);
      return asked.map((urls) => [...new Set(urls.flatMap((url) => byKey.get(agentKey(url)) ?? []))]);
    },
    { windowMs: 10, maxSize: 500 },
  );

  constructor(
    private readonly inspector: Inspector,
    private readonly registry: Registry,
  ) {}

  /** The agents known at these URLs, less those out of reach: a refusal to go there must not count against them. */
  async recall(cardUrls: string[], { reach }: Origin): Promise<KnownAgent[]> {
    return (await this.knownAt(cardUrls)).filter(({ memory }) => isWithinReach(memory.copy.zone, reach));
  }

  async crawl(target: Target, origin: Origin, options: CrawlOptions): Promise<Crawled> {
    const listedIds = new Set<string>();
    const knownIds: string[] = [];
    const refusals: Finding[] = [];

    const recall = async (cardUrls: string[]) => {
      const known = await this.recall(cardUrls, origin);
      knownIds.push(...known.map(({ id }) => id));
      return known;
    };
    const onCheck = async (check: Check) => {
      const { agentId, refusal } = await this.registry.record({ ...check, unkeyed: !origin.keyed });
      if (agentId !== undefined) listedIds.add(agentId);
      else if (refusal) refusals.push({ ...refusal, url: check.observation.document?.cardUrl });
    };

    const { reach, foundBy } = origin;
    const report = await this.inspector.inspect(target, {
      ...options,
      recall,
      onCheck,
      reach,
      foundBy: foundBy ?? undefined,
      // What a source may do, its own host may. The other sites that it lists gain nothing.
      trusted: foundBy !== null && new URL(foundBy.from).hostname === target.host,
    });
    return {
      ...report,
      findings: [...report.findings, ...refusals],
      listedIds: [...listedIds],
      agentIds: [...new Set([...listedIds, ...knownIds])],
    };
  }

  /** For crawls that nobody waits on. A target that meets a fault of ours counts as barren, so it holds nothing up. */
  async crawlInBackground(target: Target, origin: Origin, options: CrawlOptions): Promise<Crawled> {
    try {
      return await this.crawl(target, origin, { ...options, lane: 'routine' });
    } catch (error) {
      if (options.signal?.aborted || isUnavailable(error)) throw error;
      this.log.error('A crawl failed, and is left to the next recrawl', error);
      return { listedIds: [], agentIds: [], findings: [], fetches: [] };
    }
  }
}
