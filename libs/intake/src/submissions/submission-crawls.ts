import { isWorking } from '@app/base';
import { Settings } from '@app/config';
import { Database, notify, sql } from '@app/database';
import { type FetchRecord, storedTarget, type Target } from '@app/discovery';
import type { Zone } from '@app/egress';
import { type AgentCheck, type InspectionReport, Inspector, type Observation } from '@app/inspect';
import { type Backlog, BacklogWorker, endLease, isHeld, type Leased, NO_LEASE } from '@app/queue';
import {
  type Agent,
  AgentReader,
  ALL_SEEING,
  HiddenPlaces,
  type KnownAgent,
  type LabelGrant,
  previewAgent,
  type Viewer,
} from '@app/registry';
import { Crawler, type CrawlOptions, type CrawlOrigin, GRANT, handedIn } from '../crawler.js';
import { checkFailureOf, crawlRules, readFailureOf } from '../read-failure.js';
import { KnownTargets } from '../recrawls/known-targets.js';
import {
  type CardText,
  EMPTY_REPORT,
  keptAgents,
  keptCards,
  MAX_KEPT_CARD_BYTES,
  type StoredReport,
  SUBMISSIONS_CHANNEL,
  SUBMISSIONS_TABLE,
} from './submission.js';
import { UnkeyedLimits } from './unkeyed-limits.js';

/** How often a submission is started. It is started again after a short pause, or when its worker has died. */
const MAX_ATTEMPTS = 5;
/** Someone is waiting, so only a few short pauses are waited for. Any other is reported. */
const MAX_PAUSES = 2;
export const MAX_PAUSE_MS = 5000;
const KEYED_PLACES = 500;

interface LeasedSubmission extends Leased {
  target: string;
  lists: boolean;
  cardOnly: boolean;
  unkeyed: boolean;
  reach: Zone;
  viewer: Viewer;
  grant: LabelGrant;
  attempts: number;
}

interface Result {
  report: StoredReport;
  /** Whether it found agents, and each passed this check. */
  passed?: boolean;
  /** Set when the crawl was put off. */
  retryAfterMs?: number;
}

/** The submissions that wait to be crawled. */
@BacklogWorker()
export class SubmissionCrawls implements Backlog<LeasedSubmission> {
  readonly table = SUBMISSIONS_TABLE;
  readonly columns = sql`target, lists, card_only AS "cardOnly", unkeyed, reach, viewer, ${GRANT} AS "grant", attempts`;
  readonly batchSize = 20;
  readonly maxInFlight: number;

  constructor(
    private readonly database: Database,
    private readonly inspector: Inspector,
    private readonly crawler: Crawler,
    private readonly agents: AgentReader,
    private readonly known: KnownTargets,
    private readonly hidden: HiddenPlaces,
    private readonly limits: UnkeyedLimits,
    settings: Settings,
  ) {
    // Room for every unkeyed submission at once, so that slow ones never keep a keyed one waiting.
    this.maxInFlight = KEYED_PLACES + settings.unkeyedTotalQueue;
  }

  async work(submission: LeasedSubmission, signal: AbortSignal): Promise<void> {
    const attempts = submission.attempts + 1;
    if (attempts > MAX_ATTEMPTS) {
      const failed = crawlRules.finding('crawl-failed', '', `The crawl broke off ${MAX_ATTEMPTS} times.`);
      return this.finish(submission, { report: { ...EMPTY_REPORT, findings: [failed] } });
    }
    await this.held(submission).updateAndCount({ state: 'running', attempts });

    const result = await this.crawl(submission, signal);
    const { retryAfterMs = Infinity } = result;
    if (retryAfterMs <= MAX_PAUSE_MS && attempts <= MAX_PAUSES) {
      const dueAt = new Date(Date.now() + retryAfterMs);
      await this.held(submission).updateAndCount({ dueAt, ...NO_LEASE });
      return;
    }
    await this.finish(submission, result);
  }

  private async crawl(submission: LeasedSubmission, signal: AbortSignal): Promise<Result> {
    const { lists, cardOnly, unkeyed, viewer } = submission;
    const target = storedTarget(submission.target);
    using log = new FetchLog((fetches) =>
      this.database.execute(sql`
        UPDATE submission SET report = ${JSON.stringify({ ...EMPTY_REPORT, fetches })}
        WHERE ${isHeld(submission)}`),
    );
    const reach = await this.reachOf(submission, target);
    const options = { signal, cardOnly, anonymous: unkeyed, onFetch: log.add };
    if (!lists) {
      const { isOffLimits } = await this.hidden.from(viewer);
      return preview(
        target,
        await this.inspector.inspectAll<KnownAgent>(target, { ...options, reach, isOffLimits }),
      );
    }

    const result = await this.list(
      target,
      { ...handedIn(!unkeyed, viewer, reach), grant: submission.grant },
      options,
    );
    // A caller with a key who joined meanwhile must not get a result that the quota has cut short.
    if (unkeyed && (await this.held(submission).where({ unkeyed: false }).select('id').first())) {
      return await this.crawl({ ...submission, unkeyed: false }, signal);
    }
    return result;
  }

  /** Crawls a target, schedules its next crawl, and reports its agents as they then are. */
  private async list(target: Target, origin: CrawlOrigin, options: CrawlOptions): Promise<Result> {
    const crawled = await this.crawler.crawl(target, origin, {
      ...options,
      cardTextBytes: MAX_KEPT_CARD_BYTES,
    });
    const { listedIds, agentIds, cards, findings, fetches, failure, checkFailure } = crawled;
    if (!options.cardOnly)
      await this.known.remember([{ target, origin, agentIds, listedIds, failure, submitted: true }]);

    const agents = listedIds.length > 0 ? await this.agents.byIds(listedIds, ALL_SEEING) : [];
    const listed = keptAgents(agents);
    const faulty = new Set(listed.filter(hasFaultInText).map(({ cardUrl }) => cardUrl));
    const reported = failure ?? checkFailure;
    const nextTryAt =
      failure && !options.cardOnly
        ? await this.known.nextCrawlAt(target)
        : await this.nextCheckAt(reported ? listedIds : []);
    return {
      report: {
        ...EMPTY_REPORT,
        agentIds: listedIds,
        listed,
        cards: cards.filter(({ url }) => url !== null && faulty.has(url)),
        findings,
        fetches,
        failure: reported && {
          outcome: reported.outcome,
          reason: reported.reason,
          nextTryAt: nextTryAt?.toISOString() ?? null,
        },
      },
      passed: !reported && allPassed(agents),
      retryAfterMs: failure?.retryAfterMs,
    };
  }

  /** When the first of these agents is checked again. Those whose check was put off count before the others. */
  private async nextCheckAt(ids: string[]): Promise<Date | undefined> {
    if (ids.length === 0) return undefined;
    const [first] = await this.database.query<{ dueAt: Date }>(sql`
      SELECT due_at AS "dueAt" FROM check_state WHERE id = ANY(${ids}) AND due_at IS NOT NULL
      ORDER BY health_record ->> 'deferrals' IS NULL, due_at LIMIT 1`);
    return first?.dueAt;
  }

  /** A refresh names no new address, so whoever asks, it may reach the zone where the card was last found. */
  private async reachOf({ cardOnly, reach }: LeasedSubmission, target: Target): Promise<Zone> {
    if (!cardOnly || reach === 'loopback') return reach;
    const [known] = await this.crawler.recall([target.url], { reach: 'loopback' });
    return known?.memory.copy.zone ?? reach;
  }

  private async finish(submission: LeasedSubmission, { report, passed = false }: Result): Promise<void> {
    const { unkeyed } = submission;
    const json = JSON.stringify(unkeyed ? this.limits.shorten(report) : report);
    const changes = sql`
      state = 'done', report = ${json}, passed = ${passed}, finished_at = now(), due_at = NULL, client = NULL`;
    await endLease(this.database, SUBMISSIONS_TABLE, submission, changes);
    await notify(this.database, SUBMISSIONS_CHANNEL);
    if (unkeyed) await this.limits.stored(json);
  }

  private held({ id, lease }: Leased) {
    return this.database.orm.Submission.where({ id, lease });
  }
}

function preview(target: Target, inspected: InspectionReport & { checks: AgentCheck<KnownAgent>[] }): Result {
  const { checks, findings, fetches, retryAfterMs } = inspected;
  const observations = checks.map(({ observation }) => observation);
  const previews = observations.flatMap((observation) => previewAgent(observation) ?? []);
  const cards = keptCards(observations.flatMap(cardsOf));
  const reported =
    readFailureOf(target, { ...inspected, foundAgents: previews.length > 0 }) ??
    observations.map(checkFailureOf).find(Boolean);
  const failure = reported && { outcome: reported.outcome, reason: reported.reason, nextTryAt: null };
  return {
    report: { ...EMPTY_REPORT, previews, cards, findings, fetches, failure },
    passed: !reported && allPassed(previews),
    retryAfterMs,
  };
}

const cardsOf = ({ document }: Observation): CardText[] =>
  document ? [{ url: document.cardUrl, text: document.bytes.toString() }] : [];

const hasFaultInText = ({ findings }: Agent) => findings.some(({ path }) => path);

const allPassed = (agents: Pick<Agent, 'health'>[]) =>
  agents.length > 0 && agents.every(({ health }) => isWorking(health.status) && health.lastCheck?.passed);

/** A crawl that ends sooner costs no write. */
const WRITE_DELAY_MS = 500;
const MAX_FETCHES = 200;

/** Lets a running crawl's fetches be watched, at a bounded cost. */
class FetchLog {
  private readonly fetches: FetchRecord[] = [];
  private timer?: NodeJS.Timeout;

  constructor(private readonly write: (fetches: FetchRecord[]) => Promise<unknown>) {}

  readonly add = (record: FetchRecord): void => {
    if (this.fetches.length === MAX_FETCHES) return;
    this.fetches.push(record);
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      // The final report has them all, so a write that fails loses nothing.
      this.write(this.fetches).catch(() => {});
    }, WRITE_DELAY_MS);
  };

  [Symbol.dispose](): void {
    clearTimeout(this.timer);
  }
}
