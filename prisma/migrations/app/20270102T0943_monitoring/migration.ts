#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/26fc45b6774eaaa136144dd3b211363eac476d65f1233ca3aa4d05b910b22eba/contract';
import endContract from '../../snapshots/26fc45b6774eaaa136144dd3b211363eac476d65f1233ca3aa4d05b910b22eba/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/cc65018c4143302488bbddaf61fcf710f3dccdb7103235c248c8fa1fdeae702f/contract';
import startContract from '../../snapshots/cc65018c4143302488bbddaf61fcf710f3dccdb7103235c248c8fa1fdeae702f/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, primaryKey } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'host_line',
        columns: [
          col('ends_at', 'timestamptz(6)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 6 } },
          }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('interval_ms', 'float8', { notNull: true, codecRef: { codecId: 'pg/float8@1' } }),
        ],
        constraints: [primaryKey(['host'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'outage',
        columns: [
          col('id', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('since', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'uptime_span',
        columns: [
          col('agent_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('down_ms', 'float8', { notNull: true, codecRef: { codecId: 'pg/float8@1' } }),
          col('ends_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('latency_ms', 'float8', { notNull: true, codecRef: { codecId: 'pg/float8@1' } }),
          col('starts_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('timed', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('up_ms', 'float8', { notNull: true, codecRef: { codecId: 'pg/float8@1' } }),
        ],
        constraints: [primaryKey(['agent_id', 'starts_at'])],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'uptime_span',
        foreignKey: {
          name: 'uptime_span_agent_id_fkey',
          columns: ['agent_id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
