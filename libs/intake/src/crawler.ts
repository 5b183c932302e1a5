import { Injectable, Logger } from '@nestjs/common';
import { QuietLog } from '@app/base';
import type { Finding } from '@app/card';
import { Database, groupCalls, isUnavailable, sql } from '@app/database';
import { agentKey, type FetchRecord, type Provenance, type Target } from '@app/discovery';
import { isWithinReach, type Zone } from '@app/egress';
import { type InspectionReport, type InspectOptions, Inspector } from '@app/inspect';
import {
  callerIn,
  HiddenPlaces,
  type KnownAgent,
  type LabelGrant,
  Registry,
  type Viewer,
} from '@app/registry';
import {
  checkFailureOf,
  crawlRules,
  type ReadFailure,
  readFailureOf,
  REGISTRY_FAULT,
  REGISTRY_OFFLINE,
} from './read-failure.js';

/** Where a target came from, and so what its crawls may do. */
export interface CrawlOrigin {
  /** Asked for with a key, so its agents count to no quota. */
  keyed: boolean;
  /** The innermost zone that the target may be in. */
  reach: Zone;
  /** The source that listed it. */
  foundBy: Provenance | null;
  /** What whoever asked may see. The crawl goes nowhere that is hidden from them. */
  viewer: Viewer;
  /** Labels for the agents that it finds. Those of a source come by `SourceLabels` instead. */
  grant?: LabelGrant;
}

/** A LabelGrant, from a row of any table that stores one. */
export const GRANT = sql`json_build_object('labels', labels, 'labelTeams', label_teams)`;

/** For a target that a caller names. One with a key may name any address that the operator allows. */
export const handedIn = (keyed: boolean, viewer: Viewer, reach: Zone = 'loopback'): CrawlOrigin => ({
  keyed,
  reach,
  foundBy: null,
  viewer,
});

export interface CrawlOptions extends Pick<
  InspectOptions<KnownAgent>,
  'lane' | 'patienceMs' | 'signal' | 'onFetch' | 'onlyNew' | 'cardOnly' | 'anonymous' | 'thorough'
> {
  /** With `onlyNew`, removed agents are checked too, and listed ones are reported without a check. Default false. */
  relists?: boolean;
  /** How much of the listed cards' text to give back, in bytes. Default none. */
  cardTextBytes?: number;
}

export interface Crawled extends Pick<InspectionReport, 'findings' | 'fetches'> {
  failure?: ReadFailure;
  /** Set if a listed agent's check gave no verdict: the reason for the first such agent. */
  checkFailure?: ReadFailure;
  cards: { url: string; text: string }[];
  /** The agents that were checked and are listed. */
  listedIds: string[];
  /** Those, and every other known agent that the target points to. */
  agentIds: string[];
}

/** Crawls one target, and stores each agent as soon as it has been checked. */
@Injectable()
export class Crawler {
  private readonly log = new QuietLog(new Logger(Crawler.name));
  /** Lookups are grouped, since a query for each crawl would cost more than the crawl's requests. */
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
    private readonly database: Database,
    private readonly inspector: Inspector,
    private readonly registry: Registry,
    private readonly hidden: HiddenPlaces,
  ) {}

  /** The agents known at these URLs, less those out of reach: a refusal to go there must not count against them. */
  async recall(cardUrls: string[], { reach }: Pick<CrawlOrigin, 'reach'>): Promise<KnownAgent[]> {
    return (await this.knownAt(cardUrls)).filter(({ memory }) => isWithinReach(memory.copy.zone, reach));
  }

  /** A bug of ours is returned as a failure, so that the target is retried. If Postgres is down, this throws. */
  async crawl(target: Target, origin: CrawlOrigin, options: CrawlOptions): Promise<Crawled> {
    try {
      return await this.inspectAndStore(target, origin, options);
    } catch (error) {
      if (options.signal?.aborted || isUnavailable(error)) throw error;
      this.log.error('A crawl failed, and is tried again', error);
      const findings = [crawlRules.finding('crawl-failed', '', REGISTRY_FAULT.reason)];
      return { listedIds: [], agentIds: [], cards: [], findings, fetches: [], failure: REGISTRY_FAULT };
    }
  }

  private async inspectAndStore(
    target: Target,
    origin: CrawlOrigin,
    options: CrawlOptions,
  ): Promise<Crawled> {
    const listedIds = new Set<string>();
    const knownIds: string[] = [];
    // The report keeps only the first fetches, and `readFailureOf` needs them all.
    const fetches: FetchRecord[] = [];
    const { reach, foundBy } = origin;
    const submitter = callerIn(origin.viewer);
    const [{ isOffLimits }, hidden] = await Promise.all([
      this.hidden.from(origin.viewer),
      // A probe's result is shown to all who see the card, so an open card never gets a hidden endpoint probed.
      this.hidden.recent(),
    ]);
    const inspection = this.inspector.inspect(target, {
      ...options,
      reach,
      isOffLimits: (url, cardUrl) =>
        isOffLimits(url) || (cardUrl !== undefined && hidden.isOffLimitsToCard(url, cardUrl)),
      foundBy: foundBy ?? undefined,
      // The source's own host gets the source's reach. The other sites that it lists do not.
      isSourceHost: foundBy !== null && new URL(foundBy.from).hostname === target.host,
      recall: async (cardUrls) => {
        const known = await this.recall(
          cardUrls.filter((url) => !isOffLimits(url)),
          origin,
        );
        knownIds.push(...known.map(({ id }) => id));
        if (!options.relists) return known;
        const listed = await this.listedAmong(known);
        for (const { id } of listed) listedIds.add(id);
        return listed;
      },
      onFetch(fetch) {
        fetches.push(fetch);
        options.onFetch?.(fetch);
      },
    });

    const refusals: Finding[] = [];
    const cards: Crawled['cards'] = [];
    let cardRoom = options.cardTextBytes ?? 0;
    let checkFailure: ReadFailure | undefined;
    for await (const checks of inspection) {
      const stored = await Promise.all(
        checks.map((check) =>
          this.registry.record({ ...check, unkeyed: !origin.keyed, submitter, grant: origin.grant }),
        ),
      );
      for (const [index, { agentId, refusal }] of stored.entries()) {
        const { observation } = checks[index]!;
        const { document } = observation;
        if (agentId === undefined) {
          if (refusal) refusals.push({ ...refusal, url: document?.cardUrl });
          continue;
        }
        listedIds.add(agentId);
        checkFailure ??= checkFailureOf(observation);
        if (document && !refusal && document.bytes.length <= cardRoom) {
          cardRoom -= document.bytes.length;
          cards.push({ url: document.cardUrl, text: document.bytes.toString() });
        }
      }
    }

    const report = inspection.report();
    const agentIds = [...new Set([...listedIds, ...knownIds])];
    const foundAgents = agentIds.length + refusals.length > 0;
    return {
      findings: [...report.findings, ...refusals],
      fetches: report.fetches,
      listedIds: [...listedIds],
      agentIds,
      cards,
      checkFailure,
      failure: report.metOwnOutage
        ? REGISTRY_OFFLINE
        : readFailureOf(target, { ...report, fetches, foundAgents }),
    };
  }

  private async listedAmong(known: KnownAgent[]): Promise<KnownAgent[]> {
    if (known.length === 0) return known;
    const rows = await this.database.query<{ id: string }>(sql`
      SELECT id FROM agent WHERE id = ANY(${known.map(({ id }) => id)}) AND removal IS NULL`);
    const listed = new Set(rows.map(({ id }) => id));
    return known.filter(({ id }) => listed.has(id));
  }
}
