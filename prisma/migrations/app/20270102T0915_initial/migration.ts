#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/12aa0437fa3a5e0dc00e16b5fc0c986a65d8cae8fbf8c216ffe40222abe0a94e/contract';
import endContract from '../../snapshots/12aa0437fa3a5e0dc00e16b5fc0c986a65d8cae8fbf8c216ffe40222abe0a94e/contract.json' with { type: 'json' };
import {
  Migration,
  MigrationCLI,
  col,
  fn,
  lit,
  primaryKey,
  rawSql,
  sql,
} from '@prisma/orm-postgres/migration';

export default class M extends Migration<never, End> {
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createSchema({ schema: 'public' }),
      this.createTable({
        schema: 'public',
        table: 'agent',
        columns: [
          col('alias_of', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('card_findings', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('card_hash', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('card_url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('changed_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('found_by', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('key', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('listed_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('profile', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('removal', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('removed_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('revision', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('served_from', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('site', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('trust', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'card_version',
        columns: [
          col('agent_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('bytes', 'bytea', { notNull: true, codecRef: { codecId: 'pg/bytea@1' } }),
          col('card_url', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('hash', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('revision', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('seen_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['agent_id', 'revision'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'check_state',
        columns: [
          col('due_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('memory', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('standing', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('status', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('updated_at', 'timestamptz(3)', {
            notNull: true,
            default: fn(sql`now()`),
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'counter',
        columns: [
          col('name', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('value', 'int8', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
        ],
        constraints: [primaryKey(['name'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'event',
        columns: [
          col('agent_id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'BIGSERIAL', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('type', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'host_budget',
        columns: [
          col('foreign_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('free_at', 'timestamptz(6)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 6 } },
          }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('routine_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('submission_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['host'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'submission',
        columns: [
          col('attempts', 'int4', {
            notNull: true,
            default: lit(0),
            codecRef: { codecId: 'pg/int4@1' },
          }),
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('due_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('finished_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('lists', 'bool', { notNull: true, codecRef: { codecId: 'pg/bool@1' } }),
          col('report', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('state', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('target', 'text', { codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.addUnique({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_key_key',
        columns: ['key'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_alias_93745358',
        columns: ['alias_of'],
        extras: { where: sql`alias_of IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_host_id_idx_1e2ecdfe',
        columns: ['host', 'id'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_removed_f399c612',
        columns: ['removed_at'],
        extras: { where: sql`removed_at IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_site_idx_1eb663ea',
        columns: ['site'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'check_state',
        index: 'check_state_due_at_idx_266b4393',
        columns: ['due_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'check_state',
        index: 'check_state_updated_at_idx_48f706a1',
        columns: ['updated_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_due_a0b016c0',
        columns: ['due_at'],
        extras: { where: sql`due_at IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_finished_at_idx_3ded3e9b',
        columns: ['finished_at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_open_30ca959d',
        columns: ['target', 'lists'],
        extras: { where: sql`finished_at IS NULL`, unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_target_finished_at_idx_e3be9ef1',
        columns: ['target', 'finished_at'],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'card_version',
        foreignKey: {
          name: 'card_version_agent_id_fkey',
          columns: ['agent_id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'check_state',
        foreignKey: {
          name: 'check_state_id_fkey',
          columns: ['id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
      rawSql({
        id: 'storage.tuning',
        label: 'Tune the tables that every check rewrites',
        operationClass: 'additive',
        target: { id: 'postgres' },
        precheck: [],
        execute: [
          { description: 'skip the log for budgets', sql: 'ALTER TABLE host_budget SET UNLOGGED' },
          { description: 'leave room for updates in place', sql: 'ALTER TABLE host_budget SET (fillfactor = 50)' },
          { description: 'leave room for updates in place', sql: 'ALTER TABLE check_state SET (fillfactor = 50)' },
        ],
        postcheck: [],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
