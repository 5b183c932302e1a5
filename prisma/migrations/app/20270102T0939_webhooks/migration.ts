#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/6819c801e1b8ea8bf45bcee34f39040dfb633c8ef1fcf1df5cd0533be4d68dab/contract';
import endContract from '../../snapshots/6819c801e1b8ea8bf45bcee34f39040dfb633c8ef1fcf1df5cd0533be4d68dab/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/c8b8e11aafd319fbc98c23d5cd71f390316a417524d70f1b73788dd7819624ee/contract';
import startContract from '../../snapshots/c8b8e11aafd319fbc98c23d5cd71f390316a417524d70f1b73788dd7819624ee/contract.json' with { type: 'json' };
import {
  Migration,
  MigrationCLI,
  checkExpression,
  col,
  lit,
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
        table: 'webhook',
        columns: [
          col('agent_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('claim_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('confirmed', 'bool', { notNull: true, codecRef: { codecId: 'pg/bool@1' } }),
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('disabled', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('due_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('failures', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('host', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('position', 'int8', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('previous_secret', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('rotated_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('secret', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('types', 'text[]', { notNull: true, codecRef: { codecId: 'pg/text@1', many: true } }),
          col('url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [
          primaryKey(['id']),
          checkExpression(
            'webhook_types_elem_not_null_5125500c',
            sql`array_position("types", NULL) IS NULL`,
          ),
        ],
      }),
      this.createTable({
        schema: 'public',
        table: 'webhook_delivery',
        columns: [
          col('at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('delivered', 'bool', { notNull: true, codecRef: { codecId: 'pg/bool@1' } }),
          col('detail', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('event_id', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'BIGSERIAL', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('status', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
          col('webhook_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
        ],
        constraints: [primaryKey(['webhook_id', 'id'])],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'webhook_delivery',
        foreignKey: {
          name: 'webhook_delivery_webhook_id_fkey',
          columns: ['webhook_id'],
          references: { schema: 'public', table: 'webhook', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
