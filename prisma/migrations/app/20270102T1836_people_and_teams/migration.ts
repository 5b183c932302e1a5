#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/c84ef367ea50ec664989e40b42ea3b470563876f86250513e7a023edafe8e35b/contract';
import startContract from '../../snapshots/c84ef367ea50ec664989e40b42ea3b470563876f86250513e7a023edafe8e35b/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/e9567ffc878afbec37eea4032509370e35416e1bb83f791ff0a0cf1370220cc2/contract';
import endContract from '../../snapshots/e9567ffc878afbec37eea4032509370e35416e1bb83f791ff0a0cf1370220cc2/contract.json' with { type: 'json' };
import {
  Migration,
  MigrationCLI,
  checkExpression,
  col,
  lit,
  primaryKey,
  rawSql,
  sql,
} from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.dropIndex({ schema: 'public', table: 'claim', index: 'claim_owner_c8f1929a' }),
      this.dropIndex({ schema: 'public', table: 'submission', index: 'submission_open_c3b6698e' }),
      this.createTable({
        schema: 'public',
        table: 'pushed_card',
        columns: [
          col('bytes', 'bytea', { notNull: true, codecRef: { codecId: 'pg/bytea@1' } }),
          col('name', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('team', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [primaryKey(['team', 'name'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'sign_in',
        columns: [
          col('digest', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('expires_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('key_digest', 'text', { codecRef: { codecId: 'pg/text@1' } }),
          col('person', 'json', { codecRef: { codecId: 'pg/json@1' } }),
        ],
        constraints: [primaryKey(['digest'])],
      }),
      this.createTable({
        schema: 'public',
        table: 'team',
        columns: [
          col('groups', 'text[]', {
            notNull: true,
            codecRef: { codecId: 'pg/text@1', many: true },
          }),
          col('name', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('prefixes', 'text[]', {
            notNull: true,
            codecRef: { codecId: 'pg/text@1', many: true },
          }),
          col('visibility', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
        ],
        constraints: [
          primaryKey(['name']),
          checkExpression(
            'team_groups_elem_not_null_ca5ac2e6',
            sql`array_position("groups", NULL) IS NULL`,
          ),
          checkExpression(
            'team_prefixes_elem_not_null_86d47b93',
            sql`array_position("prefixes", NULL) IS NULL`,
          ),
          checkExpression(
            'team_visibility_check_34d021f5',
            sql`"visibility" IN ('everyone', 'team')`,
          ),
        ],
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('audience', 'text[]', {
          notNull: true,
          default: lit(['everyone']),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('changed_in_review', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('deprecated', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('own_labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('replaced_by', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('review', 'text', {
          notNull: true,
          default: lit('approved'),
          codecRef: { codecId: 'pg/text@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('review_reason', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('source_labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('submitter', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('team', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('visibility', 'text', {
          notNull: true,
          default: lit('everyone'),
          codecRef: { codecId: 'pg/text@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'agent',
        column: col('visibility_chosen', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'api_key',
        column: col('team', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'claim',
        column: col('port', 'int4', { codecRef: { codecId: 'pg/int4@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'event',
        column: col('audience', 'text[]', {
          notNull: true,
          default: lit(['everyone']),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'event',
        column: col('former_audience', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'event',
        column: col('former_host', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'import',
        column: col('label_teams', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'import',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'import',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'import_target',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'known_target',
        column: col('label_teams', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'known_target',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'known_target',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'recent_task',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'source',
        column: col('label_teams', 'text[]', {
          notNull: true,
          default: lit(['*']),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'source',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'source_target',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('label_teams', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('labels', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'test_message',
        column: col('team', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'webhook',
        column: col('team', 'text', { codecRef: { codecId: 'pg/text@1' } }),
      }),
      this.addColumn({
        schema: 'public',
        table: 'webhook',
        column: col('viewer', 'text[]', {
          notNull: true,
          default: lit([]),
          codecRef: { codecId: 'pg/text@1', many: true },
        }),
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_audience_elem_not_null_314cab1c',
        expression: sql`array_position("audience", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_own_labels_elem_not_null_987bb5df',
        expression: sql`array_position("own_labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_review_check_314a0995',
        expression: sql`"review" IN ('approved', 'pending', 'rejected')`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_source_labels_elem_not_null_4a15e46c',
        expression: sql`array_position("source_labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'agent',
        constraint: 'agent_visibility_check_34d021f5',
        expression: sql`"visibility" IN ('everyone', 'team')`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'event',
        constraint: 'event_audience_elem_not_null_314cab1c',
        expression: sql`array_position("audience", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'event',
        constraint: 'event_former_audience_elem_not_null_eb960357',
        expression: sql`array_position("former_audience", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'import',
        constraint: 'import_label_teams_elem_not_null_b12c3f65',
        expression: sql`array_position("label_teams", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'import',
        constraint: 'import_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'import',
        constraint: 'import_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'import_target',
        constraint: 'import_target_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'known_target',
        constraint: 'known_target_label_teams_elem_not_null_b12c3f65',
        expression: sql`array_position("label_teams", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'known_target',
        constraint: 'known_target_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'known_target',
        constraint: 'known_target_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'recent_task',
        constraint: 'recent_task_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'source',
        constraint: 'source_label_teams_elem_not_null_b12c3f65',
        expression: sql`array_position("label_teams", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'source',
        constraint: 'source_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'source_target',
        constraint: 'source_target_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'submission',
        constraint: 'submission_label_teams_elem_not_null_b12c3f65',
        expression: sql`array_position("label_teams", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'submission',
        constraint: 'submission_labels_elem_not_null_0c04ab5c',
        expression: sql`array_position("labels", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'submission',
        constraint: 'submission_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.addCheckConstraint({
        schema: 'public',
        table: 'webhook',
        constraint: 'webhook_viewer_elem_not_null_48ae2bb7',
        expression: sql`array_position("viewer", NULL) IS NULL`,
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_labels_40b15325',
        columns: ['labels'],
        extras: { type: 'gin', where: sql`labels <> '{}'` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_replaced_8b0bc127',
        columns: ['replaced_by'],
        extras: { where: sql`replaced_by IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_restricted_7742394b',
        columns: ['id'],
        extras: { where: sql`audience <> '{everyone}'` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_review_f309a895',
        columns: ['review'],
        extras: { where: sql`review <> 'approved'` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_team_86d120d7',
        columns: ['team', 'id'],
        extras: { where: sql`team IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'claim',
        index: 'claim_owner_f2884fe1',
        expression: sql`host, coalesce(port, 0)`,
        extras: { where: sql`state = 'verified'`, unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'event',
        index: 'event_restricted_ddf0388b',
        columns: ['id'],
        extras: { where: sql`audience <> '{everyone}' OR former_host IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_open_be2bda76',
        expression: sql`target, lists, card_only, reach, hash_array_extended(viewer || labels || label_teams, 0)`,
        extras: { where: sql`finished_at IS NULL`, unique: true },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'pushed_card',
        foreignKey: {
          name: 'pushed_card_team_fkey',
          columns: ['team'],
          references: { schema: 'public', table: 'team', columns: ['name'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'test_message',
        foreignKey: {
          name: 'test_message_team_fkey',
          columns: ['team'],
          references: { schema: 'public', table: 'team', columns: ['name'] },
          onDelete: 'cascade',
        },
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'webhook',
        foreignKey: {
          name: 'webhook_team_fkey',
          columns: ['team'],
          references: { schema: 'public', table: 'team', columns: ['name'] },
          onDelete: 'cascade',
        },
      }),
      rawSql({
        id: 'data.claimPorts',
        label: 'Keep each claim that a file proved inside the allowed networks to its port',
        operationClass: 'data',
        target: { id: 'postgres' },
        precheck: [],
        execute: [
          {
            // Only a host inside the allowed networks can have been proved over http or on another port.
            description: 'take the port from the origin',
            sql: `UPDATE claim SET port = coalesce(substring(origin FROM ':([0-9]+)$')::int, 80)
              WHERE state = 'verified' AND method = 'file' AND origin ~ '^http:|:[0-9]+$'`,
          },
          {
            description: 'look again at once for the other proofs, which may be inside too',
            sql: `UPDATE claim SET due_at = now() WHERE state = 'verified' AND method = 'file' AND port IS NULL`,
          },
          {
            description: "take the owner's badge from the agents on other ports",
            sql: `UPDATE agent SET trust = regexp_replace(trust::text, '"ownerVerified": ?true', '"ownerVerified":false')::json
              FROM claim WHERE claim.host = agent.host AND port <> coalesce(
                substring(card_url FROM '^https?://[^/]*:([0-9]+)/')::int,
                CASE WHEN starts_with(card_url, 'https:') THEN 443 ELSE 80 END)`,
          },
        ],
        postcheck: [],
      }),
      rawSql({
        id: 'data.viewers',
        label: 'Let earlier work see what its maker may',
        operationClass: 'data',
        target: { id: 'postgres' },
        precheck: [],
        execute: [
          {
            description: "sources are the operator's",
            sql: `UPDATE source SET viewer = '{everyone,admins}'`,
          },
          {
            description: 'so are imports',
            sql: `UPDATE import SET viewer = '{everyone,admins}'`,
          },
          {
            description: "a target is the operator's if it was asked for with a key",
            sql: `UPDATE known_target SET viewer = CASE WHEN keyed THEN '{everyone,admins}' ELSE '{everyone}' END::text[]`,
          },
          {
            description: 'so is a submission',
            sql: `UPDATE submission SET viewer = CASE WHEN unkeyed THEN '{everyone}' ELSE '{everyone,admins}' END::text[]`,
          },
          {
            description: "a webhook is an admin's unless an owner or a lesser key added it",
            sql: `UPDATE webhook SET viewer = CASE
              WHEN claim_id IS NULL AND NOT EXISTS (SELECT FROM api_key WHERE api_key.id = key_id AND 'admin' <> ALL(scopes))
              THEN '{everyone,admins}' ELSE '{everyone}' END::text[]`,
          },
        ],
        postcheck: [],
      }),
      rawSql({
        id: 'data.pendingClaims',
        label: 'Begin to look for the proof of each pending claim',
        operationClass: 'data',
        target: { id: 'postgres' },
        precheck: [],
        execute: [
          {
            description: 'make them due',
            sql: `UPDATE claim SET due_at = now() WHERE state = 'pending'`,
          },
        ],
        postcheck: [],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
