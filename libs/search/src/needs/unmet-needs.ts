import { hash } from 'node:crypto';
import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import pLimit from 'p-limit';
import { z } from 'zod';
import { HOUR_MS, QuietLog, repeat } from '@app/base';
import { storable } from '@app/card';
import { Settings } from '@app/config';
import { Database, recordset, sql } from '@app/database';
import { FILTERS } from '../filters.js';
import type { SearchQuery } from '../schemas.js';
import { withoutFrame } from '../text/frames.js';
import { MAX_NEED_CHARS, needKey } from './taught-needs.js';

const WRITE_EVERY_MS = 2000;
/** Between two writes. Any more go uncounted. */
const MAX_WAITING = 1000;
/** A row is one need on one day. Past this many, the rarest go, and of those the oldest. */
export const MAX_ROWS = 20_000;

export const unmetNeedSchema = z
  .object({
    text: z.string().describe(`Cut to ${MAX_NEED_CHARS} characters.`),
    count: z.int().describe('How often it was asked for, whatever the frame, case or punctuation.'),
    lastAt: z.iso.datetime(),
  })
  .meta({
    id: 'UnmetNeed',
    examples: [{ text: 'book a meeting room', count: 12, lastAt: '2027-01-02T09:30:00.000Z' }],
  });

type UnmetNeed = z.infer<typeof unmetNeedSchema>;

const digestOf = (key: string) => hash('sha256', key, 'base64url');

/** A later page is the same search again, and one among certain hosts, skills or failed agents says nothing of the rest. */
function asksWholeRegistry(query: SearchQuery): boolean {
  const picksAgents = FILTERS.some((filter) => 'fields' in filter && query[filter.name] !== undefined);
  return query.cursor === undefined && !picksAgents && (query.status?.includes('live') ?? true);
}

/** The needs that found no good fit, if the operator has them kept. They are counted in memory and written later. */
@Injectable()
export class UnmetNeeds implements OnModuleInit, OnModuleDestroy {
  private readonly log = new QuietLog(new Logger(UnmetNeeds.name));
  private readonly onError = (error: unknown) => this.log.warn('Unmet needs could not be updated', error);
  private readonly stopping = new AbortController();
  private running?: Promise<unknown>;
  /** By `needKey`. */
  private waiting = new Map<string, UnmetNeed>();
  private readonly oneAtATime = pLimit(1);
  private readonly keepDays: number;

  constructor(
    private readonly database: Database,
    settings: Settings,
  ) {
    this.keepDays = settings.keepSearchDays;
  }

  /** Pruning is no chore, since only the api need have the setting. With no days to keep them for, it drops all. */
  onModuleInit(): void {
    const options = { signal: this.stopping.signal, onError: this.onError };
    this.running = Promise.all([
      repeat(() => this.prune(), { ...options, everyMs: HOUR_MS }),
      this.keepDays > 0 && repeat(() => this.flush(), { ...options, everyMs: WRITE_EVERY_MS }),
    ]);
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.running;
    await this.flush();
  }

  /** Counts a search that found no good fit. */
  note(query: SearchQuery): void {
    if (this.keepDays === 0 || !query.q || !asksWholeRegistry(query)) return;
    const text = storable(withoutFrame(query.q).slice(0, MAX_NEED_CHARS));
    const key = needKey(storable(query.q));
    const earlier = this.waiting.get(key);
    if (!earlier && this.waiting.size >= MAX_WAITING) return;
    this.waiting.set(key, { text, count: (earlier?.count ?? 0) + 1, lastAt: new Date().toISOString() });
  }

  async commonest(limit: number): Promise<{ items: UnmetNeed[]; total: number }> {
    await this.flush();
    const rows = await this.database.query<{ text: string; count: number; lastAt: Date; total: number }>(sql`
      SELECT min(text) AS text, sum(count)::int AS count, max(last_at) AS "lastAt", count(*) OVER ()::int AS total
      FROM unmet_need WHERE ${this.isKept} GROUP BY digest ORDER BY 2 DESC, 3 DESC, digest LIMIT ${limit}`);
    return {
      items: rows.map(({ text, count, lastAt }) => ({ text, count, lastAt: lastAt.toISOString() })),
      total: rows[0]?.total ?? 0,
    };
  }

  /** For a need that has been taught to an agent. If it still finds no good fit, it is counted anew. */
  async forget(text: string): Promise<void> {
    await this.flush();
    await this.database.execute(sql`DELETE FROM unmet_need WHERE digest = ${digestOf(needKey(text))}`);
  }

  private get isKept() {
    return sql`last_at > now() - make_interval(days => ${this.keepDays}::int)`;
  }

  /** Resolves once all that was noted before the call is written, or lost. */
  private flush(): Promise<void> {
    return this.oneAtATime(() => this.write()).catch(this.onError);
  }

  private async write(): Promise<void> {
    if (this.waiting.size === 0) return;
    const needs = Array.from(this.waiting, ([key, need]) => ({
      digest: digestOf(key),
      ...need,
    }));
    this.waiting = new Map();
    const columns = { digest: 'text', text: 'text', count: 'int', lastAt: 'text' };
    await this.database.execute(sql`
      INSERT INTO unmet_need (digest, day, text, count, last_at)
      SELECT digest, left("lastAt", 10), text, count, "lastAt"::timestamptz FROM ${recordset('need', needs, columns)}
      ORDER BY digest
      ON CONFLICT (digest, day) DO UPDATE
      SET count = unmet_need.count + excluded.count, last_at = greatest(unmet_need.last_at, excluded.last_at)`);
    await this.prune();
  }

  private async prune(): Promise<void> {
    await this.database.execute(sql`
      DELETE FROM unmet_need WHERE NOT ${this.isKept} OR (digest, day) IN (
        SELECT digest, day FROM unmet_need WHERE ${this.isKept} ORDER BY count DESC, last_at DESC OFFSET ${MAX_ROWS})`);
  }
}
