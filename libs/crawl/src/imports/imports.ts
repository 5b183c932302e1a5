import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { Database, type Row } from '@app/database';
import { notFound } from '@app/problem';
import { Queues } from '@app/queue';
import { readList } from '../lists/any-list.js';
import { type Bytes, unreadableList } from '../lists/entry.js';
import { handedIn } from '../origin.js';
import { type Import, IMPORT_CRAWLS_TABLE, MAX_IMPORT_TARGETS } from './import.js';
import { discardImport, Intake } from './intake.js';

/** Accepts imports and reads their progress. Workers do the crawling. */
@Injectable()
export class Imports {
  readonly maxTargets = MAX_IMPORT_TARGETS;

  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
  ) {}

  /** Stores all of a list, or none of it. */
  async accept(list: Bytes, column?: string): Promise<Import> {
    const intake = await Intake.begin(this.database, { maxTargets: this.maxTargets });
    try {
      await intake.take(readList(list, column));
      if (intake.total + intake.rejectedTotal === 0) {
        throw unreadableList(
          'The list has no targets.',
          'Send {"targets": […]}, a target on each line, or CSV.',
        );
      }
      await this.database.transaction((transaction) => intake.open(transaction, handedIn(true)));
    } catch (error) {
      await discardImport(this.database, intake.importId);
      throw error;
    }
    void this.queues.wake(IMPORT_CRAWLS_TABLE);
    return this.get(intake.importId);
  }

  async get(id: string): Promise<Import> {
    const row = isUuid(id) ? await this.received().first({ id }) : null;
    if (row) return toImport(row);
    throw notFound('import', 'GET /v1/imports lists them.', 'Finished imports are kept for a week.');
  }

  /** The newest first. */
  async page(beforeId: string | undefined, limit: number): Promise<Import[]> {
    const rest = beforeId ? this.received().where((row) => row.id.lt(beforeId)) : this.received();
    const rows = await rest
      .orderBy((row) => row.id.desc())
      .limit(limit)
      .all();
    return rows.map(toImport);
  }

  async count(): Promise<number> {
    return (await this.received().aggregate((rows) => ({ total: rows.count() }))).total;
  }

  /** Stops an import and forgets it. The agents that it has listed stay. */
  async delete(id: string): Promise<void> {
    await this.get(id);
    await this.database.transaction((transaction) => discardImport(transaction, id));
  }

  private received() {
    return this.database.orm.Import.where((row) => row.state.neq('receiving'));
  }
}

function toImport(row: Row<'Import'>): Import {
  const { id, total, finished, listed, rejectedTotal, sourceId } = row;
  return {
    id,
    state: row.state as Import['state'],
    total,
    finished,
    listed,
    rejected: row.rejected as Import['rejected'],
    rejectedTotal,
    sourceId,
    createdAt: row.createdAt.toISOString(),
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}
