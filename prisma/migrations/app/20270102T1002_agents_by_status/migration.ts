#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/57d3ffa81065c9fab6ffde6dc7df045d7c7cc782a7dfaef98622c9cd63a707c5/contract';
import startContract from '../../snapshots/57d3ffa81065c9fab6ffde6dc7df045d7c7cc782a7dfaef98622c9cd63a707c5/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/9a30ac279dce348f028b2e23229e430cc841e2df5ad2798ade16932fd469d378/contract';
import endContract from '../../snapshots/9a30ac279dce348f028b2e23229e430cc841e2df5ad2798ade16932fd469d378/contract.json' with { type: 'json' };
import { Migration, MigrationCLI } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createIndex({
        schema: 'public',
        table: 'check_state',
        index: 'check_state_status_id_idx_49836d5f',
        columns: ['status', 'id'],
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
