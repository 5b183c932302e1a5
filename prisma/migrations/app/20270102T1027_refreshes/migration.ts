#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/0f5200af7a818691ecfe260d4524945d353a773dd1096eab1090e60ae9483ac1/contract';
import startContract from '../../snapshots/0f5200af7a818691ecfe260d4524945d353a773dd1096eab1090e60ae9483ac1/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/390fc63c1b719584704ccda106e36163870a2903699d612d69fbf9792ebe20c1/contract';
import endContract from '../../snapshots/390fc63c1b719584704ccda106e36163870a2903699d612d69fbf9792ebe20c1/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, lit, sql } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.dropIndex({ schema: 'public', table: 'submission', index: 'submission_open_30ca959d' }),
      this.addColumn({
        schema: 'public',
        table: 'submission',
        column: col('card_only', 'bool', {
          notNull: true,
          default: lit(false),
          codecRef: { codecId: 'pg/bool@1' },
        }),
      }),
      this.createIndex({
        schema: 'public',
        table: 'submission',
        index: 'submission_open_e5487b39',
        columns: ['target', 'lists', 'card_only'],
        extras: { where: sql`finished_at IS NULL`, unique: true },
      }),
      this.createIndex({
        schema: 'public',
        table: 'webhook',
        index: 'webhook_claim_id_idx_ff1f0bf1',
        columns: ['claim_id'],
      }),
      this.addForeignKey({
        schema: 'public',
        table: 'webhook',
        foreignKey: {
          name: 'webhook_claim_id_fkey',
          columns: ['claim_id'],
          references: { schema: 'public', table: 'claim', columns: ['id'] },
          onDelete: 'cascade',
        },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
