#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/6819c801e1b8ea8bf45bcee34f39040dfb633c8ef1fcf1df5cd0533be4d68dab/contract';
import startContract from '../../snapshots/6819c801e1b8ea8bf45bcee34f39040dfb633c8ef1fcf1df5cd0533be4d68dab/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/9768c4aa6ad9d7cb913677cd3758d294a6b0de2e0d30af8e6e7afb04a447f246/contract';
import endContract from '../../snapshots/9768c4aa6ad9d7cb913677cd3758d294a6b0de2e0d30af8e6e7afb04a447f246/contract.json' with { type: 'json' };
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
        table: 'api_key',
        columns: [
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('digest', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('expires_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('name', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('revoked_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('scopes', 'text[]', {
            notNull: true,
            codecRef: { codecId: 'pg/text@1', many: true },
          }),
        ],
        constraints: [
          primaryKey(['id']),
          checkExpression(
            'api_key_scopes_elem_not_null_de6fcc8e',
            sql`array_position("scopes", NULL) IS NULL`,
          ),
        ],
      }),
      this.createTable({
        schema: 'public',
        table: 'audit_entry',
        columns: [
          col('action', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('actor', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('details', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('id', 'BIGSERIAL', { notNull: true, codecRef: { codecId: 'pg/int8number@1' } }),
          col('outcome', 'text', { codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'block',
        columns: [
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('kind', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('reason', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('value', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'claim',
        columns: [
          col('checked_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('client', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('created_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('detail', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('digest', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('due_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('expires_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('host', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('lease', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
          col('leased_until', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('method', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('origin', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('state', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('token', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('verified_at', 'timestamptz(3)', {
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'quota_charge',
        columns: [
          col('bytes', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('card_bytes', 'int4', { notNull: true, codecRef: { codecId: 'pg/int4@1' } }),
          col('id', 'uuid', { notNull: true, codecRef: { codecId: 'pg/uuid@1' } }),
          col('site', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['id'])],
      }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('client', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('unkeyed', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addUnique({
        schema: 'public',
        table: 'api_key',
        constraint: 'api_key_digest_key',
        columns: ['digest'],
      }),
      this.addUnique({
        schema: 'public',
        table: 'claim',
        constraint: 'claim_digest_key',
        columns: ['digest'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'audit_entry',
        index: 'audit_entry_at_idx_a7b89566',
        columns: ['at'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'block',
        index: 'block_subject_236790a5',
        columns: ['kind', 'value'],
        extras: { unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'claim',
        index: 'claim_due_a0b016c0',
        columns: ['due_at'],
        extras: { where: sql`due_at IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'claim',
        index: 'claim_owner_c8f1929a',
        columns: ['host'],
        extras: { where: sql`state = 'verified'`, unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'quota_charge',
        index: 'quota_charge_site_idx_1eb663ea',
        columns: ['site'],
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_client_14f0bd54',
        columns: ['client'],
        extras: { where: sql`client IS NOT NULL` },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'quota_charge',
        foreignKey: {
          name: 'quota_charge_id_fkey',
          columns: ['id'],
          references: { schema: 'public', table: 'agent', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
