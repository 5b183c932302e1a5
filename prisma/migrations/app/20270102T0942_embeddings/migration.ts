#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/ae53d271a3d32a68256a39d41b61700307717110bf094ba8920dd6fddec02347/contract';
import startContract from '../../snapshots/ae53d271a3d32a68256a39d41b61700307717110bf094ba8920dd6fddec02347/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/cc65018c4143302488bbddaf61fcf710f3dccdb7103235c248c8fa1fdeae702f/contract';
import endContract from '../../snapshots/cc65018c4143302488bbddaf61fcf710f3dccdb7103235c248c8fa1fdeae702f/contract.json' with { type: 'json' };
import {
  Migration,
  MigrationCLI,
  checkExpression,
  col,
  primaryKey,
  sql,
} from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'embedding',
        columns: [
          col('as_of', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('due_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('model', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('stored_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('text_hashes', 'text[]', {
            notNull: true,
            codecRef: { codecId: 'pg/text@1', many: true },
          }),
          col('vectors', 'bytea', { codecRef: { codecId: 'pg/bytea@1' } }),
        ],
        constraints: [
          primaryKey(['id']),
          checkExpression(
            'embedding_text_hashes_elem_not_null_074273a9',
            sql`array_position("text_hashes", NULL) IS NULL`,
          ),
        ],
      }),
      this.createIndex({
        schema: 'public',
        table: 'embedding',
        index: 'embedding_due_a0b016c0',
        columns: ['due_at'],
        extras: { where: sql`due_at IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'embedding',
        index: 'embedding_stored_at_idx_3325e167',
        columns: ['stored_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'embedding',
        index: 'embedding_text_hashes_idx_e87f886e',
        columns: ['text_hashes'],
        extras: { type: 'gin' },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'embedding',
        foreignKey: {
          name: 'embedding_id_fkey',
          columns: ['id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
