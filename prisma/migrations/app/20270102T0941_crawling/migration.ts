#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/9768c4aa6ad9d7cb913677cd3758d294a6b0de2e0d30af8e6e7afb04a447f246/contract';
import startContract from '../../snapshots/9768c4aa6ad9d7cb913677cd3758d294a6b0de2e0d30af8e6e7afb04a447f246/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/ae53d271a3d32a68256a39d41b61700307717110bf094ba8920dd6fddec02347/contract';
import endContract from '../../snapshots/ae53d271a3d32a68256a39d41b61700307717110bf094ba8920dd6fddec02347/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, lit, primaryKey, sql } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'import',
        columns: [
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('finished', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('finished_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('found_by', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('listed', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('reach', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('rejected', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('rejected_total', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('source_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('state', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('total', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'import_agent',
        columns: [
          col('agent_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('import_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
        ],
        constraints: [primaryKey(['import_id', 'agent_id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'import_crawl',
        columns: [
          col('deferrals', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('due_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('import_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('target', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'import_target',
        columns: [
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('import_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('target', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['import_id', 'host', 'target'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'known_target',
        columns: [
          col('barren_crawls', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('due_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('found_by', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('keyed', 'bool', { notNull: true, codecRef: { codecId: 'pg/bool@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('reach', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('site', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('target', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'source',
        columns: [
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('due_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('kind', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('last_read', 'json', { codecRef: { codecId: 'pg/json@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('options', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'source_target',
        columns: [
          col('departed', 'bool', {
            notNull: true,
            default: lit(false),
            codecRef: { codecId: 'pg/bool@1' },
          }),
          col('source_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('target', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['target', 'source_id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'target_agent',
        columns: [
          col('agent_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('target', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['target', 'agent_id'])],
      }),
      this.addUnique({
        schema: 'public',
        table: 'known_target',
        constraint: 'known_target_target_key',
        columns: ['target'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'import',
        index: 'import_finished_at_idx_3ded3e9b',
        columns: ['finished_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'import_crawl',
        index: 'import_crawl_due_at_idx_266b4393',
        columns: ['due_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'import_crawl',
        index: 'import_crawl_import_id_idx_42683119',
        columns: ['import_id'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'known_target',
        index: 'known_target_anonymous_cd72e5f9',
        columns: ['site'],
        extras: { where: sql`NOT keyed` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'known_target',
        index: 'known_target_due_at_idx_266b4393',
        columns: ['due_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'source_target',
        index: 'source_target_departed_106c72b3',
        columns: ['source_id'],
        extras: { where: sql`departed` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'target_agent',
        index: 'target_agent_agent_id_idx_78fd05d1',
        columns: ['agent_id'],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'import_agent',
        foreignKey: {
          name: 'import_agent_import_id_fkey',
          columns: ['import_id'],
          references: { schema: 'public', table: 'import', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'import_crawl',
        foreignKey: {
          name: 'import_crawl_import_id_fkey',
          columns: ['import_id'],
          references: { schema: 'public', table: 'import', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'target_agent',
        foreignKey: {
          name: 'target_agent_agent_id_fkey',
          columns: ['agent_id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
