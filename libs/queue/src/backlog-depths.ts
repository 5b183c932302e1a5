import { Injectable } from '@nestjs/common';
import { Database, join, raw, sql } from '@app/database';

/** Counting an import's million targets would make every scrape slow. */
const MAX_COUNTED = 100_000;

export interface BacklogDepth {
  backlog: string;
  /** Rows that are due, whether or not a worker has them, up to 100,000. */
  due: number;
}

/** How much work waits. A backlog is any table that has leases, so the api need not know the worker's duties. */
@Injectable()
export class BacklogDepths {
  private tables?: { name: string }[];

  constructor(private readonly database: Database) {}

  async read(): Promise<BacklogDepth[]> {
    this.tables ??= await this.database.query<{ name: string }>(sql`
      SELECT quote_ident(table_name) AS name FROM information_schema.columns
      WHERE table_schema = 'public' AND column_name = 'leased_until' ORDER BY 1`);
    const counts = this.tables.map(
      ({ name }) => sql`
        SELECT ${name}::text AS backlog, count(*)::int AS due
        FROM (SELECT FROM ${raw(name)} WHERE due_at <= now() LIMIT ${MAX_COUNTED}) AS waiting`,
    );
    return this.database.query<BacklogDepth>(join(counts, ' UNION ALL '));
  }
}
