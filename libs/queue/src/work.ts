import type { Sql } from '@app/database';

/** A row of a backlog's table, while a worker holds it. */
export interface Leased {
  id: string;
  /** Whoever stores a result must first make sure that the row still carries this lease. */
  lease: string;
}

/**
 * Work that is due, kept in a Postgres table with the columns `id`, `due_at`, `lease` and `leased_until`.
 * A job leases batches of it, so the queue holds nothing that could be lost.
 */
export interface Backlog<Item extends Leased = Leased> {
  /** Also the name of its jobs. */
  readonly table: string;
  /** What an item holds besides `id` and `lease`, as a select list over the table. */
  readonly columns: Sql;
  readonly batchSize: number;
  /** How many items one worker may have under way, slow ones included. */
  readonly maxInFlight: number;
  /**
   * Does one item and ends its lease. Must be safe to run twice: an item whose work throws, or whose
   * worker dies, is leased again. The signal aborts when the worker stops.
   */
  work(item: Item, signal: AbortSignal): Promise<unknown>;
}

/** Upkeep that every worker does at its start and then at intervals. Must be safe to run twice, and at once. */
export interface Chore {
  readonly everyMs: number;
  /** A notification channel that cuts the wait short. So does the chance that a notification was lost. */
  readonly wakesOn?: string;
  run(): Promise<void>;
}
