#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/12aa0437fa3a5e0dc00e16b5fc0c986a65d8cae8fbf8c216ffe40222abe0a94e/contract';
import startContract from '../../snapshots/12aa0437fa3a5e0dc00e16b5fc0c986a65d8cae8fbf8c216ffe40222abe0a94e/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/c8b8e11aafd319fbc98c23d5cd71f390316a417524d70f1b73788dd7819624ee/contract';
import endContract from '../../snapshots/c8b8e11aafd319fbc98c23d5cd71f390316a417524d70f1b73788dd7819624ee/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, primaryKey, rawSql } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'recent_task',
        columns: [
          col('content', 'bytea', { notNull: true, codecRef: { codecId: 'pg/bytea@1' } }),
          col('expires_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      rawSql({
        id: 'storage.recent_task',
        label: 'Make tasks cheap to write',
        operationClass: 'additive',
        target: { id: 'postgres' },
        precheck: [],
        execute: [
          { description: 'skip the log for tasks', sql: 'ALTER TABLE recent_task SET UNLOGGED' },
          { description: 'content comes compressed', sql: 'ALTER TABLE recent_task ALTER content SET STORAGE EXTERNAL' },
        ],
        postcheck: [],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
