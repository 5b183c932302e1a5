import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { Database, type Sql, sql } from '@app/database';
import type { Listing } from './listing.js';
import { agentNotFound, agentRemoved } from './problems.js';

/** What `read` gives of the listed agent with this id or alias. Throws a Problem that says what became of it otherwise. */
export async function readListed<Row extends Pick<Listing, 'removal'>>(
  id: string,
  read: (condition: Sql) => Promise<Row[]>,
): Promise<Row> {
  const [row] = isUuid(id)
    ? await read(sql`id = (SELECT coalesce(alias_of, id) FROM agent WHERE id = ${id})`)
    : [];
  if (!row) throw agentNotFound();
  if (row.removal !== null) throw agentRemoved(row.removal);
  return row;
}

/** For those who want an agent's history or card, and not its profile, which may be a mebibyte. */
@Injectable()
export class AgentIds {
  constructor(private readonly database: Database) {}

  /** The id of the listed agent with this id or alias. */
  async resolve(id: string): Promise<string> {
    const row = await readListed(id, (condition) =>
      this.database.query<Pick<Listing, 'id' | 'removal'>>(
        sql`SELECT id, removal FROM agent WHERE ${condition}`,
      ),
    );
    return row.id;
  }
}
