#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/4cd81c882ee55e10a64a3d231e4cb63e1873c5d4ef53d46381a92b9ce42835f3/contract';
import startContract from '../../snapshots/4cd81c882ee55e10a64a3d231e4cb63e1873c5d4ef53d46381a92b9ce42835f3/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/5876576239a03c0dbd8708afc0f2e5013c4eef30c14d03f2b54b26123c6b478e/contract';
import endContract from '../../snapshots/5876576239a03c0dbd8708afc0f2e5013c4eef30c14d03f2b54b26123c6b478e/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, col } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.dropDefault({ schema: 'public', table: 'event', column: 'id' }),
      this.addColumn({
        schema: 'public',
        table: 'webhook',
        column: col('key_id', 'uuid', { codecRef: { codecId: 'pg/uuid@1' } }),
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
