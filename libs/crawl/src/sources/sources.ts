import { Injectable } from '@nestjs/common';
import { validate as isUuid, v7 as newId } from 'uuid';
import { Database, type Row, sql } from '@app/database';
import { parseTarget } from '@app/discovery';
import { notFound, Problem } from '@app/problem';
import { Queues } from '@app/queue';
import { discardImport } from '../imports/intake.js';
import { type Source, type SourceSettings, SOURCES_TABLE } from './source.js';

/** The kinds of source that each of these settings is for. */
const KINDS_OF = {
  referral: ['ard'],
  column: ['list'],
  itemsField: ['json'],
  urlField: ['json', 'jsonl'],
  filter: ['json', 'jsonl'],
  paging: ['json', 'jsonl'],
} as const satisfies Partial<Record<keyof SourceSettings, SourceSettings['kind'][]>>;

/** Keeps the operator's sources. Workers read them. */
@Injectable()
export class Sources {
  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
  ) {}

  /** Its first read is due at once. */
  async create(settings: SourceSettings): Promise<Source> {
    refuseStraySettings(settings);
    const { url, kind, ...options } = settings;
    const id = newId();
    await this.database.execute(sql`
      INSERT INTO source (id, url, kind, options, due_at, created_at)
      VALUES (${id}, ${canonicalUrl(url, kind)}, ${kind}, ${JSON.stringify(options)}, now(), now())`);
    void this.queues.wake(SOURCES_TABLE);
    return this.get(id);
  }

  async get(id: string): Promise<Source> {
    const row = isUuid(id) ? await this.database.orm.Source.first({ id }) : null;
    if (row) return toSource(row);
    throw notFound('source', 'GET /v1/sources lists them.');
  }

  /** The oldest first. */
  async page(afterId: string | undefined, limit: number): Promise<Source[]> {
    const all = this.database.orm.Source.orderBy((row) => row.id.asc());
    const rows = await (afterId ? all.where((row) => row.id.gt(afterId)) : all).limit(limit).all();
    return rows.map(toSource);
  }

  async count(): Promise<number> {
    return (await this.database.orm.Source.aggregate((rows) => ({ total: rows.count() }))).total;
  }

  /** The ARD registries that the operator chose to make known. Any other's address may be internal, or all that guards it. */
  referrals(): Promise<{ url: string; name: string | null }[]> {
    return this.database.query(sql`
      SELECT DISTINCT ON (url) url, options ->> 'name' AS name FROM source
      WHERE (options ->> 'referral')::bool ORDER BY url, id`);
  }

  /** A read that is under way may have missed the latest change, so it is dropped for the new one. */
  async readNow(id: string): Promise<Source> {
    await this.get(id);
    await this.database.execute(sql`
      UPDATE source SET due_at = now(), lease = NULL, leased_until = NULL WHERE id = ${id}`);
    void this.queues.wake(SOURCES_TABLE);
    return this.get(id);
  }

  /** Stops reading a source and crawling its targets for the first time. The agents that it has listed stay. */
  async delete(id: string): Promise<void> {
    await this.get(id);
    await this.database.transaction(async (transaction) => {
      await transaction.orm.Source.where({ id }).deleteAndCount();
      await transaction.orm.SourceTarget.where({ sourceId: id }).deleteAndCount();
      const imports = await transaction.orm.Import.where({ sourceId: id })
        .where((row) => row.state.neq('receiving'))
        .select('id')
        .all();
      for (const each of imports) await discardImport(transaction, each.id);
    });
  }
}

function invalid(detail: string, fix: string): Problem {
  return new Problem({ status: 400, code: 'source-invalid', detail, fix });
}

function refuseStraySettings(settings: SourceSettings): void {
  for (const [name, kinds] of Object.entries<readonly string[]>(KINDS_OF)) {
    if (name in settings && !kinds.includes(settings.kind)) {
      const fix = `Leave it out, or set \`kind\` to ${kinds.join(' or ')}.`;
      throw invalid(`\`${name}\` does not apply to a source of kind ${settings.kind}.`, fix);
    }
  }
  if (settings.kind === 'jsonl' && settings.paging?.by === 'token') {
    throw invalid('JSON Lines have no place for a token.', 'Page by offset, or set `kind` to json.');
  }
}

function canonicalUrl(typed: string, kind: SourceSettings['kind']): string {
  const { url } = parseTarget(typed);
  return kind === 'ard' ? url.replace(/(?:\/agents)?\/*(?:\?.*)?$/, '') : url;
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
