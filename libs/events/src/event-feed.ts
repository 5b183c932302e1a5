import { Injectable } from '@nestjs/common';
import { Database, empty, Notifications, type Sql, sql } from '@app/database';
import { cursorAt, type Extent, idOf, requireUsable } from './cursor.js';
import { type AgentEvent, type EventFilter, EVENTS_CHANNEL } from './event.js';
import { HEAD, HORIZON } from './extent.js';

const FOLLOW_PAGE_SIZE = 1000;

/** An event, and the cursor for what follows it. */
export interface FeedEntry {
  event: AgentEvent;
  cursor: string;
}

/** Reads the feed: by event id for our own followers, and by checked cursor for callers, who may be far behind. */
@Injectable()
export class EventFeed {
  constructor(
    private readonly database: Database,
    private readonly notifications: Notifications,
  ) {}

  /** The id of the newest event. */
  async head(): Promise<string> {
    return String((await this.extent()).head);
  }

  async after(id: string, limit: number, filter: EventFilter = {}): Promise<AgentEvent[]> {
    const rows = await this.database.query<Omit<AgentEvent, 'at'> & { at: Date }>(sql`
      SELECT id, type, agent_id AS "agentId", host, at FROM event
      WHERE id > ${id} ${matching(filter)} ORDER BY id LIMIT ${limit}`);
    return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
  }

  /** Yields the events after `id` in pages as they commit, until aborted. Throws if Postgres is away. */
  async *follow(id: string, signal: AbortSignal): AsyncGenerator<AgentEvent[]> {
    while (!signal.aborted) {
      // Asked for before reading, so that an event which commits in between is not slept through.
      const news = this.notifications.next(EVENTS_CHANNEL, signal);
      const page = await this.after(id, FOLLOW_PAGE_SIZE);
      id = page.at(-1)?.id ?? id;
      if (page.length > 0) yield page;
      if (page.length < FOLLOW_PAGE_SIZE) await news;
    }
  }

  /** The events after a caller's cursor, and how many there are in all. */
  async page(
    cursor: string,
    limit: number,
  ): Promise<{ items: AgentEvent[]; total: number; nextCursor: string }> {
    const items = await this.after(idOf(cursor), limit);
    const extent = await this.requireUsable(cursor);
    const last = items.at(-1);
    return {
      items,
      total: await this.countAfter(Number(idOf(cursor)), extent),
      nextCursor: last ? cursorAt(last.id, extent) : cursor,
    };
  }

  /** As `follow`, from a caller's cursor. */
  async *entriesAfter(cursor: string, signal: AbortSignal): AsyncGenerator<FeedEntry[]> {
    for await (const events of this.follow(idOf(cursor), signal)) {
      const extent = await this.requireUsable(cursor);
      const entries = events.map((event) => ({ event, cursor: cursorAt(event.id, extent) }));
      cursor = entries.at(-1)?.cursor ?? cursor;
      yield entries;
    }
  }

  /** Throws if a reader at this cursor has missed events. Called after a read, it also covers those dropped meanwhile. */
  async requireUsable(cursor: string): Promise<Extent> {
    const extent = await this.extent();
    requireUsable(cursor, extent);
    return extent;
  }

  private async extent(): Promise<Extent> {
    const [extent] = await this.database.query<Extent>(
      sql`SELECT ${HORIZON}::float8 AS horizon, ${HEAD}::float8 AS head`,
    );
    return extent ?? { horizon: 0, head: 0 };
  }

  /** Ids above the horizon have no gaps, so only what is left below it needs counting. */
  private async countAfter(id: number, { horizon, head }: Extent): Promise<number> {
    if (id >= horizon) return head - id;
    const left = this.database.orm.Event.where((event) => event.id.gt(id)).where((event) =>
      event.id.lte(horizon),
    );
    return head - horizon + (await left.aggregate((aggregate) => ({ count: aggregate.count() }))).count;
  }
}

function matching({ types, host, agentId }: EventFilter): Sql {
  return sql`
    ${types?.length ? sql`AND type = ANY(${types})` : empty}
    ${host ? sql`AND host = ${host}` : empty}
    ${agentId ? sql`AND agent_id = ${agentId}` : empty}`;
}
