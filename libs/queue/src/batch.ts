import { setMaxListeners } from 'node:events';
import type { Backlog, Leased } from './work.js';

/** A job moves on when this share of its batch is done, or after `PATIENCE_MS`. The rest finishes in the background. */
const QUORUM = 0.9;
const PATIENCE_MS = 1000;

/**
 * The work on items that were leased together. It keeps only their leases, in a set of its own: whatever passes through
 * a long-lived `Set` escapes V8's young collections, which then cost as much as the requests.
 */
export class Batch<Item extends Leased = Leased> {
  readonly size: number;
  readonly underWay = new Set<Leased>();
  /** Those whose work was aborted. */
  readonly abandoned: Leased[] = [];
  readonly mostlyDone: Promise<void>;
  readonly done: Promise<unknown>;
  private readonly aborting = new AbortController();
  private readonly quorum = Promise.withResolvers<void>();

  constructor(
    backlog: Backlog<Item>,
    items: readonly Item[],
    private readonly onError: (error: unknown) => void,
  ) {
    const { signal } = this.aborting;
    setMaxListeners(0, signal);
    this.size = items.length;
    const timer = setTimeout(this.quorum.resolve, PATIENCE_MS);
    this.mostlyDone = this.quorum.promise.then(() => clearTimeout(timer));
    this.done = Promise.all(
      items.map((item) => this.follow({ id: item.id, lease: item.lease }, backlog.work(item, signal))),
    );
  }

  abort(): void {
    this.aborting.abort();
  }

  private async follow(held: Leased, work: Promise<unknown>): Promise<void> {
    this.underWay.add(held);
    try {
      await work;
    } catch (error) {
      if (this.aborting.signal.aborted) this.abandoned.push(held);
      else this.onError(error);
    }
    this.underWay.delete(held);
    if (this.size - this.underWay.size >= this.size * QUORUM) this.quorum.resolve();
  }
}
