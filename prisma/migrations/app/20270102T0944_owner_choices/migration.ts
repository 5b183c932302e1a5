#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/26fc45b6774eaaa136144dd3b211363eac476d65f1233ca3aa4d05b910b22eba/contract';
import startContract from '../../snapshots/26fc45b6774eaaa136144dd3b211363eac476d65f1233ca3aa4d05b910b22eba/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/57d3ffa81065c9fab6ffde6dc7df045d7c7cc782a7dfaef98622c9cd63a707c5/contract';
import endContract from '../../snapshots/57d3ffa81065c9fab6ffde6dc7df045d7c7cc782a7dfaef98622c9cd63a707c5/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, primaryKey } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'robots_override',
        columns: [col('claim_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } })],
        constraints: [primaryKey(['claim_id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'test_message',
        columns: [
          col('card_url', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('claim_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('due_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('probe_key', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('result', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('tenant', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('text', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createIndex({
        schema: 'public',
        table: 'test_message',
        index: 'test_message_claim_id_idx_ff1f0bf1',
        columns: ['claim_id'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'test_message',
        index: 'test_message_due_at_idx_266b4393',
        columns: ['due_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'test_message',
        index: 'test_message_endpoint_8d048e1c',
        columns: ['url', 'tenant'],
        extras: { unique: true },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'robots_override',
        foreignKey: {
          name: 'robots_override_claim_id_fkey',
          columns: ['claim_id'],
          references: { schema: 'public', table: 'claim', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'test_message',
        foreignKey: {
          name: 'test_message_claim_id_fkey',
          columns: ['claim_id'],
          references: { schema: 'public', table: 'claim', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
