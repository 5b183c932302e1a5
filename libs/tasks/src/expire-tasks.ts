import { Injectable } from '@nestjs/common';
import { Database, sql } from '@app/database';
import type { Chore } from '@app/queue';

export const DELETE_EXPIRED = sql`DELETE FROM recent_task WHERE expires_at < now()`;

/** Drops the tasks that can no longer be read back. */
@Injectable()
export class ExpireTasks implements Chore {
  readonly everyMs = 60_000;

  constructor(private readonly database: Database) {}

  async run(): Promise<void> {
    await this.database.execute(DELETE_EXPIRED);
  }
}
