#!/usr/bin/env -S node
import type { Contract as End } from '../../snapshots/0f5200af7a818691ecfe260d4524945d353a773dd1096eab1090e60ae9483ac1/contract';
import endContract from '../../snapshots/0f5200af7a818691ecfe260d4524945d353a773dd1096eab1090e60ae9483ac1/contract.json' with { type: 'json' };
import type { Contract as Start } from '../../snapshots/9a30ac279dce348f028b2e23229e430cc841e2df5ad2798ade16932fd469d378/contract';
import startContract from '../../snapshots/9a30ac279dce348f028b2e23229e430cc841e2df5ad2798ade16932fd469d378/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col, primaryKey } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createTable({
        schema: 'public',
        table: 'census',
        columns: [
          col('counts', 'json', { notNull: true, codecRef: { codecId: 'pg/json@1' } }),
          col('day', 'text', { notNull: true, codecRef: { codecId: 'pg/text@1' } }),
          col('stale_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
          col('taken_at', 'timestamptz(3)', {
            notNull: true,
            codecRef: { codecId: 'pg/timestamptz-date@1', typeParams: { precision: 3 } },
          }),
        ],
        constraints: [primaryKey(['day'])],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
