#!/usr/bin/env -S node
import type { Contract as Start } from '../../snapshots/390fc63c1b719584704ccda106e36163870a2903699d612d69fbf9792ebe20c1/contract';
import startContract from '../../snapshots/390fc63c1b719584704ccda106e36163870a2903699d612d69fbf9792ebe20c1/contract.json' with { type: 'json' };
import type { Contract as End } from '../../snapshots/4cd81c882ee55e10a64a3d231e4cb63e1873c5d4ef53d46381a92b9ce42835f3/contract';
import endContract from '../../snapshots/4cd81c882ee55e10a64a3d231e4cb63e1873c5d4ef53d46381a92b9ce42835f3/contract.json' with { type: 'json' };
import { Migration, MigrationCLI, sql } from '@prisma/orm-postgres/migration';

export default class M extends Migration<Start, End> {
  override readonly startContractJson = startContract;
  override readonly endContractJson = endContract;

  override get operations() {
    return [
      this.createExtension({ schema: 'public', extension: 'pg_trgm' }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_changed_9f18c74f',
        columns: ['changed_at'],
        extras: { where: sql`removal IS NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_identifier_e1d7a60d',
        expression: sql`(found_by ->> 'identifier')`,
        extras: { type: 'hash', where: sql`(found_by ->> 'identifier') IS NOT NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_listed_5277297c',
        columns: ['listed_at'],
        extras: { where: sql`removal IS NULL` },
      }),
      this.createIndex({
        schema: 'public',
        table: 'agent',
        index: 'agent_name_27d30904',
        expression: sql`lower(left(profile ->> 'name', 200)) gin_trgm_ops`,
        extras: { type: 'gin' },
      }),
    ];
  }
}

MigrationCLI.run(import.meta.url, M);
