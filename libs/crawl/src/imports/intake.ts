import { setImmediate as breathe } from 'node:timers/promises';
import { v7 as newId } from 'uuid';
import { type Database, type Session, sql } from '@app/database';
import { MAX_TARGET_LENGTH, parseTarget, type Target } from '@app/discovery';
import { Problem } from '@app/problem';
import { type Entry, type Listed, oversizedList, type Rejection } from '../lists/entry.js';
import type { Origin } from '../origin.js';
import { topUp } from './top-up.js';
import { MAX_IMPORT_TARGETS, MAX_REJECTIONS_SHOWN } from './import.js';

/** Duplicates and bad lines cost time too. */
const MAX_ENTRIES = 5 * MAX_IMPORT_TARGETS;
const TARGETS_PER_INSERT = 5000;
/** A few milliseconds of work. */
const ENTRIES_PER_TURN = 250;

type Waiting = Pick<Target, 'host' | 'text'>;

interface IntakeOptions {
  /** The source that lists the targets, if any. */
  sourceId?: string;
  maxTargets?: number;
}

/** Takes in the targets of one import as they are read. Postgres drops the duplicates, so memory stays flat. */
export class Intake {
  /** Distinct targets stored so far. */
  total = 0;
  rejectedTotal = 0;
  readonly rejected: Rejection[] = [];
  private entries = 0;
  private readonly pending: Waiting[] = [];

  private constructor(
    private readonly database: Database,
    readonly importId: string,
    private readonly maxTargets: number,
  ) {}

  /** Nothing of the import is shown or crawled until `open`, so a list that breaks off leaves no half. */
  static async begin(
    database: Database,
    { sourceId, maxTargets = MAX_IMPORT_TARGETS }: IntakeOptions,
  ): Promise<Intake> {
    const id = newId();
    await database.execute(sql`
      INSERT INTO import (id, source_id, state, reach, rejected, created_at)
      VALUES (${id}, ${sourceId ?? null}, 'receiving', 'public', '[]', now())`);
    return new Intake(database, id, maxTargets);
  }

  /** If `entries` throws, those before are kept. */
  async take(entries: AsyncIterable<Entry>): Promise<void> {
    try {
      for await (const entry of entries) {
        this.add(entry);
        if (this.pending.length === TARGETS_PER_INSERT) await this.flush();
        else if (this.entries % ENTRIES_PER_TURN === 0) await breathe();
      }
    } finally {
      await this.flush();
    }
  }

  /** Starts the crawls of the targets that are stored under this import. */
  async open(transaction: Session, { reach, foundBy }: Origin): Promise<void> {
    const id = sql`${this.importId}::uuid`;
    await transaction.execute(sql`
      UPDATE import
      SET state = 'queued', total = (SELECT count(*) FROM import_target WHERE import_id = ${id}),
          reach = ${reach}, found_by = ${JSON.stringify(foundBy)}::text::json,
          rejected = ${JSON.stringify(this.rejected)}::text::json, rejected_total = ${this.rejectedTotal}::int
      WHERE id = ${id}`);
    await topUp(transaction, this.importId);
  }

  private add(entry: Entry): void {
    this.entries += 1;
    if (this.entries > MAX_ENTRIES) throw oversizedList(`The list has more than ${MAX_ENTRIES} entries.`);
    const parsed = 'reason' in entry ? entry.reason : targetOrReason(entry);
    if (typeof parsed !== 'string') return void this.pending.push(parsed);
    this.rejectedTotal += 1;
    if (this.rejected.length < MAX_REJECTIONS_SHOWN) this.rejected.push({ line: entry.line, reason: parsed });
  }

  private async flush(): Promise<void> {
    const targets = this.pending.splice(0);
    if (targets.length === 0) return;
    this.total += await this.database.execute(sql`
      INSERT INTO import_target (import_id, host, target)
      SELECT ${this.importId}, *
      FROM unnest(${targets.map(({ host }) => host)}::text[], ${targets.map(({ text }) => text)}::text[])
      ON CONFLICT DO NOTHING`);
    if (this.total > this.maxTargets) {
      throw oversizedList(`The list has more than ${this.maxTargets} targets.`);
    }
  }
}

function targetOrReason({ text, inline }: Listed): Waiting | string {
  try {
    const { host, text: canonical } = parseTarget(text);
    const target = { host, text: inline ? canonical.replace(/#.*|$/, () => inline) : canonical };
    const fits = target.text.length <= MAX_TARGET_LENGTH;
    return fits ? target : `The target has more than ${MAX_TARGET_LENGTH} characters once it is encoded.`;
  } catch (error) {
    if (error instanceof Problem) return error.message;
    throw error;
  }
}

/** Drops an import, with the targets that it has not come to. */
export async function discardImport(session: Session, id: string): Promise<void> {
  await session.execute(sql`DELETE FROM import WHERE id = ${id}::uuid`);
  await session.execute(sql`DELETE FROM import_target WHERE import_id = ${id}::uuid`);
}
