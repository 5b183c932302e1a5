import { HOUR_SECONDS } from '@app/base';
import { Settings } from '@app/config';
import { Database, type Session, sql } from '@app/database';
import { Egress } from '@app/egress';
import { type Backlog, BacklogWorker, endLease, isHeld, type Leased, Queues } from '@app/queue';
import { HiddenPlaces, type Viewer } from '@app/registry';
import type { CrawlOrigin } from '../crawler.js';
import { IMPORT_CRAWLS_TABLE } from '../imports/import.js';
import { discardImport, ImportDraft } from '../imports/import-draft.js';
import { recrawlAwaitedSooner } from './awaited-targets.js';
import { kindOf } from './kinds.js';
import { dropMissing, keepNewTargets, lossOf, markMissing } from './membership.js';
import { judge, type Loss } from './read-outcome.js';
import { REMOVE_DEPARTED } from './remove-departed.js';
import { SourceLabels } from './source-labels.js';
import { type SourceRead, SOURCES_TABLE, type SourceSettings } from './source.js';
import { SourceFetcher } from './source-fetcher.js';

const PATIENCE_MS = 120_000;
/** Rare enough for lists that allow only a few downloads an hour. */
export const RETRY_SECONDS = HOUR_SECONDS;

interface LeasedSource extends Leased, Pick<SourceSettings, 'url' | 'kind'> {
  options: Omit<SourceSettings, 'url' | 'kind'>;
  viewer: Viewer;
  cursor: string | null;
  lastRead: SourceRead | null;
}

type SourceToRead = SourceSettings & Leased & { viewer: Viewer };

/** The sources that are due to be read. Each read hands its new targets to an import. */
@BacklogWorker()
export class SourceReads implements Backlog<LeasedSource> {
  readonly table = SOURCES_TABLE;
  readonly columns = sql`url, kind, options, viewer, cursor, last_read AS "lastRead"`;
  readonly batchSize = 1;
  readonly maxInFlight = 8;

  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
    private readonly egress: Egress,
    private readonly hidden: HiddenPlaces,
    private readonly labels: SourceLabels,
    private readonly settings: Settings,
  ) {}

  async work({ options, cursor, lastRead, ...row }: LeasedSource, signal: AbortSignal): Promise<void> {
    const source = { ...row, ...options };
    const kind = kindOf(source);
    const { isOffLimits } = await this.hidden.from(source.viewer);
    const visit = this.egress.visit({ lane: 'routine', patienceMs: PATIENCE_MS, signal, isOffLimits });
    const fetcher = new SourceFetcher(visit, source.trusted);
    try {
      if (cursor && lastRead && (await kind.isUnchanged?.(source, fetcher, this.settings, cursor))) {
        await endRead(this.database, source, lastRead, fetcher, cursor);
      } else {
        await this.read(source, fetcher, signal);
      }
    } finally {
      visit.close();
    }
    if (!kind.isLive) return;
    await recrawlAwaitedSooner(this.database, source.id);
    await this.queues.wake(REMOVE_DEPARTED);
  }

  private async read(source: SourceToRead, fetcher: SourceFetcher, signal: AbortSignal): Promise<void> {
    const kind = kindOf(source);
    const draft = await ImportDraft.begin(this.database, { sourceId: source.id });
    let opened = false;
    try {
      await draft.take(kind.read(source, fetcher, this.settings)).catch((error) => fetcher.note(error));
      signal.throwIfAborted();
      // What came before a fault is kept.
      await draft.store().catch((error) => fetcher.note(error));
      const mayBeHeld = source.authoritative && !kind.isLive && isWhole(source, draft, fetcher);
      const loss = mayBeHeld ? await lossOf(this.database, source, draft) : undefined;
      opened = await this.database.transaction((transaction) =>
        storeRead(transaction, source, draft, fetcher, loss),
      );
    } finally {
      if (!opened) await discardImport(this.database, draft.importId);
    }
    await this.queues.wake(opened ? IMPORT_CRAWLS_TABLE : REMOVE_DEPARTED);
    await this.labels.follow(source.id);
  }
}

/** Stores a read, if its lease still holds. Gives whether it opened its import. */
async function storeRead(
  transaction: Session,
  source: SourceToRead,
  draft: ImportDraft,
  fetcher: SourceFetcher,
  loss?: Loss,
): Promise<boolean> {
  if ((await transaction.execute(sql`SELECT FROM source WHERE ${isHeld(source)} FOR UPDATE`)) === 0)
    return false;

  const { importId, total, rejected, rejectedTotal } = draft;
  const { gap, shortfall } = fetcher;
  const lacksSome =
    isWhole(source, draft, fetcher) && (await markMissing(transaction, source.id, importId, fetcher)) > 0;
  const judged = judge({ total, rejectedTotal, doubt: shortfall, isLive: kindOf(source).isLive }, loss);
  if (lacksSome && (judged.outcome === 'complete' || gap)) await dropMissing(transaction, source);
  if (judged.outcome === 'complete') {
    const shrankFrom = loss && total < loss.targets.of ? loss.shrankFrom : null;
    await transaction.orm.Source.where({ id: source.id }).updateAndCount({ shrankFrom });
  }
  const hasNew = total > 0 && (await keepNewTargets(transaction, source, importId));
  if (hasNew) await draft.open(transaction, originOf(source, fetcher));

  const read = { ...judged, total, rejected, rejectedTotal, importId: hasNew ? importId : null };
  await endRead(
    transaction,
    source,
    read,
    fetcher,
    judged.outcome === 'complete' ? fetcher.cursor : undefined,
  );
  return hasNew;
}

async function endRead(
  session: Session,
  source: SourceToRead,
  outcome: Omit<SourceRead, 'at'>,
  fetcher: SourceFetcher,
  cursor?: string,
): Promise<void> {
  const read: SourceRead = { ...outcome, at: new Date().toISOString() };
  const changes = sql`
    last_read = ${JSON.stringify(read)}::text::json, cursor = ${cursor ?? sql`NULL`},
    due_at = now() + make_interval(secs => ${waitSeconds(source, read, fetcher)}::int)`;
  await endLease(session, SOURCES_TABLE, source, changes);
}

const isWhole = (source: SourceToRead, { total }: ImportDraft, { doubt }: SourceFetcher) =>
  doubt === undefined && (total > 0 || kindOf(source).isLive);

function originOf({ url, viewer }: SourceToRead, { reach }: SourceFetcher): CrawlOrigin {
  // Everyone who can read an agent sees `foundBy`, and an unguessable path may be all that guards a list.
  const foundBy = { hook: 'source', from: new URL(url).origin };
  return { keyed: true, reach, foundBy, viewer };
}

function waitSeconds(
  { intervalSeconds }: SourceSettings,
  { outcome }: SourceRead,
  { shortfall, retryAfterMs = 0 }: SourceFetcher,
): number {
  if (shortfall === undefined && outcome !== 'held') return intervalSeconds;
  return Math.max(Math.min(intervalSeconds, RETRY_SECONDS), Math.ceil(retryAfterMs / 1000));
}
