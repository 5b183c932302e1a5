import { Injectable } from '@nestjs/common';
import { v7 as newId, validate as isUuid } from 'uuid';
import { counted, notFound, Problem } from '@app/base';
import { Database, type Row, sql } from '@app/database';
import { END_LEASE, NO_LEASE, Queues } from '@app/queue';
import { HiddenPlaces, type Viewer } from '@app/registry';
import { discardImport } from '../imports/import-draft.js';
import { dropMissing } from './membership.js';
import { SourceLabels } from './source-labels.js';
import { type Source, type SourceRead, SOURCES_TABLE, type SourceSettings } from './source.js';

const ONLY = {
  unfinished: sql`lease IS NOT NULL OR due_at <= now()`,
  faulty: sql`last_read ->> 'outcome' <> 'complete' OR last_read ->> 'rejectedTotal' <> '0'`,
};

type Only = keyof typeof ONLY;

/** Keeps the operator's sources. Workers read them. */
@Injectable()
export class Sources {
  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
    private readonly hidden: HiddenPlaces,
    private readonly labels: SourceLabels,
  ) {}

  /** Its first read is due at once. */
  async create(settings: SourceSettings, viewer: Viewer, labelTeams: readonly string[]): Promise<Source> {
    const { url, kind, ...options } = settings;
    (await this.hidden.from(viewer)).requireAllowed(url);
    const [id, now] = [newId(), new Date()];
    await this.database.orm.Source.create({
      id,
      url,
      kind,
      options,
      viewer: [...viewer],
      labelTeams,
      dueAt: now,
      createdAt: now,
    });
    void this.queues.wake(SOURCES_TABLE);
    return this.get(id, viewer);
  }

  async get(id: string, viewer: Viewer): Promise<Source> {
    const row = isUuid(id)
      ? await this.sources(await this.hidden.idsBeyond(viewer, 'source', id)).first({ id })
      : null;
    if (row) return toSource(row);
    throw notFound('source', 'GET /v1/sources lists them.');
  }

  /** The oldest first. */
  async page(afterId: string | undefined, limit: number, viewer: Viewer, only?: Only): Promise<Source[]> {
    const all = (await this.matching(viewer, only)).orderBy((row) => row.id.asc());
    const rows = await (afterId ? all.where((row) => row.id.gt(afterId)) : all).limit(limit).all();
    return rows.map(toSource);
  }

  async count(viewer: Viewer, only?: Only): Promise<number> {
    const all = await this.matching(viewer, only);
    return (await all.aggregate((rows) => ({ total: rows.count() }))).total;
  }

  /** The ARD registries that the operator chose to make known. The URL of any other may be internal or secret. */
  async referrals(viewer: Viewer): Promise<{ url: string; name: string | null }[]> {
    const hidden = await this.hidden.from(viewer);
    const all = await this.database.query<{ url: string; name: string | null }>(sql`
      SELECT DISTINCT ON (url) url, options ->> 'name' AS name FROM source
      WHERE (options ->> 'referral')::bool ORDER BY url, id`);
    return all.filter(({ url }) => !hidden.isOffLimits(url));
  }

  /** A read that is under way may have missed the latest change, so it is dropped for the new one. */
  async readNow(id: string, viewer: Viewer): Promise<Source> {
    await this.get(id, viewer);
    await this.database.orm.Source.where({ id }).updateAndCount({
      dueAt: new Date(),
      cursor: null,
      ...NO_LEASE,
    });
    void this.queues.wake(SOURCES_TABLE);
    return this.get(id, viewer);
  }

  /** Lets a held read remove its agents. The source is read again first, and those that are back by then stay. */
  async confirm(id: string, viewer: Viewer, atMost = Infinity): Promise<Source> {
    await this.get(id, viewer);
    const confirmed = await this.database.transaction(async (transaction) => {
      await transaction.execute(sql`SELECT FROM source WHERE id = ${id}::uuid FOR UPDATE`);
      const row = await transaction.orm.Source.first({ id });
      const { detail: _whyHeld, ...held } = requireHeld(row && toSource(row).lastRead, atMost);
      const read: SourceRead = { ...held, outcome: 'complete', confirmedAt: new Date().toISOString() };
      await dropMissing(transaction, { id, authoritative: true });
      await transaction.execute(sql`
        UPDATE source SET last_read = ${JSON.stringify(read)}::text::json, shrank_from = NULL, due_at = now(), ${END_LEASE}
        WHERE id = ${id}::uuid`);
      return transaction.orm.Source.first({ id });
    });
    void this.queues.wake(SOURCES_TABLE);
    return toSource(confirmed!);
  }

  /** Stops reading a source and crawling its targets for the first time. Its agents stay, and lose its labels. */
  async delete(id: string, viewer: Viewer): Promise<void> {
    await this.get(id, viewer);
    await this.database.transaction(async (transaction) => {
      await transaction.orm.Source.where({ id }).deleteAndCount();
      await transaction.orm.SourceTarget.where({ sourceId: id }).deleteAndCount();
      const imports = await transaction.orm.Import.where({ sourceId: id })
        .where((row) => row.state.neq('receiving'))
        .select('id')
        .all();
      for (const each of imports) await discardImport(transaction, each.id);
    });
    await this.labels.follow(id);
  }

  private async matching(viewer: Viewer, only?: Only) {
    const all = this.sources(await this.hidden.idsBeyond(viewer, 'source'));
    if (!only) return all;
    const found = await this.database.query<{ id: string }>(sql`SELECT id FROM source WHERE ${ONLY[only]}`);
    return all.where((row) => row.id.in(found.map(({ id }) => id)));
  }

  private sources(exceptIds: string[]) {
    return this.database.orm.Source.where((row) => row.id.notIn(exceptIds));
  }
}

function requireHeld(read: SourceRead | null, atMost: number): SourceRead {
  const fix = "Look at the source's last read again.";
  if (read?.outcome !== 'held') {
    const detail = read
      ? `The last read is ${read.outcome}, so nothing waits to be confirmed.`
      : 'The source has not been read yet.';
    throw new Problem({ status: 409, code: 'source-not-held', detail, fix });
  }
  const { wouldRemove = 0 } = read;
  if (wouldRemove <= atMost) return read;
  const detail = `The held read would remove ${counted(wouldRemove, 'agent')}, which is more than ${atMost}.`;
  throw new Problem({ status: 409, code: 'source-changed', detail, fix });
}

function toSource({ id, url, kind, options, lastRead, lease, dueAt, createdAt }: Row<'Source'>): Source {
  const waiting = dueAt.getTime() <= Date.now() ? 'queued' : 'idle';
  return {
    id,
    ...({ url, kind, ...(options as object) } as SourceSettings),
    state: lease === null ? waiting : 'reading',
    lastRead: lastRead as Source['lastRead'],
    nextReadAt: dueAt.toISOString(),
    createdAt: createdAt.toISOString(),
  };
}
