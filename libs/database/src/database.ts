import { hash } from 'node:crypto';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Scalars } from '@prisma/orm-postgres/components/runtime';
import postgres from '@prisma/orm-postgres/runtime';
import { contractFromJson } from '@prisma/orm-postgres/static';
import type { Pool, QueryResult } from 'pg';
import sql, { raw, type Sql } from 'sql-template-tag';
import { Settings } from '@app/config';
import type { Contract, models } from '../../../prisma/contract.js';
import contractJson from '../../../prisma/contract.json' with { type: 'json' };
import { BinaryCopy, type RowReader } from './binary-copy.js';
import { connectionOptions, createPool } from './pool.js';

const prismaOn = (pg: Pool) => postgres({ contract: contractFromJson<Contract>(contractJson), pg });
type Prisma = ReturnType<typeof prismaOn>;

export interface StatementOptions {
  /** Parse and plan it once for each connection. For a frequent statement whose text and best plan never vary. */
  prepare?: boolean;
}

/** The database, or one transaction on it. */
export interface Session {
  /** Prisma, for work on rows. */
  readonly orm: Prisma['orm']['public'];
  /**
   * SQL, for work on sets; gives the number of rows affected. Prisma binds only text, numbers and
   * booleans here: cast times and ids from text, and pass sets through `recordset`.
   */
  execute(statement: Sql): Promise<number>;
}

@Injectable()
export class Database implements Session, OnApplicationShutdown {
  readonly orm: Session['orm'];
  private readonly pool: Pool;
  private readonly prisma: Prisma;

  constructor(settings: Settings) {
    this.pool = createPool(connectionOptions(settings));
    this.prisma = prismaOn(this.pool);
    this.orm = this.prisma.orm.public;
  }

  /** Straight to the driver, for what every check or search replica runs: Prisma decodes rows five times slower. */
  async query<Row extends object = never>(statement: Sql, options?: StatementOptions): Promise<Row[]> {
    return (await this.run<Row>(statement, options)).rows;
  }

  /** For many rows of bytes, which as text take Postgres and us several times as long. */
  async queryBinary<Row>(select: Sql, read: RowReader<Row>): Promise<Row[]> {
    const copy = new BinaryCopy(select, read);
    // The pool gives a promise for such a query too, though its types do not say so.
    await Promise.resolve(this.pool.query(copy));
    return copy.copied;
  }

  async execute(statement: Sql, options?: StatementOptions): Promise<number> {
    return (await this.run(statement, options)).rowCount ?? 0;
  }

  transaction<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    return this.prisma.transaction((transaction) =>
      work({
        orm: transaction.orm.public,
        async execute({ strings, values }) {
          const template = Object.assign([...strings], { raw: strings });
          const statement = transaction.raw.sql(template, ...(values as (string | number | boolean)[]));
          return (await transaction.execute(statement.affectedCount().build())).affectedRows;
        },
      }),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await this.pool.end();
  }

  private run<Row extends object>(
    { text, values }: Sql,
    options?: StatementOptions,
  ): Promise<QueryResult<Row>> {
    const name = options?.prepare ? hash('sha256', text, 'base64url') : undefined;
    return this.pool.query<Row>({ name, text, values });
  }
}

type Models = (typeof models)['public'];

/** What Prisma reads of a model by default. */
export type Row<Model extends keyof Models> = Scalars<Models[Model]>;

/** Advisory lock keys. A transaction that needs several takes them in this order. */
export const LOCKS = { migrations: 7_201_001, listings: 7_201_002, feed: 7_201_003 } as const;

/** Waits for the lock, and holds it until the transaction ends. */
export async function lock(transaction: Session, name: keyof typeof LOCKS): Promise<void> {
  await transaction.execute(sql`SELECT pg_advisory_xact_lock(${LOCKS[name]}::bigint)`);
}

/** Text that a LIKE pattern takes literally. */
export const escapeLike = (text: string): string => text.replaceAll(/[\\%_]/g, '\\$&');

/** `rows` as a relation named `alias`. `columns` gives each property's Postgres type. */
export function recordset<Row>(alias: string, rows: readonly Row[], columns: Record<keyof Row, string>): Sql {
  const definition = Object.entries<string>(columns).map(([name, type]) => `"${name}" ${type}`);
  return sql`json_to_recordset(${JSON.stringify(rows)}::text::json) AS ${raw(`${alias}(${definition.join(', ')})`)}`;
}

/** Values as a `json[]`, with NULL for `undefined`. They go as lines, so Postgres reads each once, not three times. */
export function jsonArray(values: readonly unknown[]): Sql {
  const lines = values.map((value) => JSON.stringify(value) ?? 'null').join('\n');
  return sql`string_to_array(${lines}, E'\\n', 'null')::json[]`;
}
