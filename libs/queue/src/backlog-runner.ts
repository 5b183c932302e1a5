import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { Database } from '@app/database';
import { QuietLog } from '@app/lifecycle';
import { isEventLoopBusy } from './event-loop.js';
import { Leases } from './leases.js';
import type { Queues } from './queues.js';
import type { Backlog, Leased } from './work.js';

export const JOBS_AT_ONCE = 8;
/** More would finish no sooner, and their wait for the CPU would be taken for the latency of their hosts. */
const JOBS_WHILE_BUSY = 2;
const JOB_MS = 5000;
/** A job moves on when this share of its batch is done, or after `PATIENCE_MS`. The rest finishes in the background. */
const QUORUM = 0.9;
const PATIENCE_MS = 1000;
/** How long work under way may go on once the worker is told to stop. */
const GRACE_MS = 2000;

const jobLimit = () => (isEventLoopBusy() ? JOBS_WHILE_BUSY : JOBS_AT_ONCE);

/** Works through one backlog in one worker, so that slow items never hold up quick ones. */
export class BacklogRunner<Item extends Leased = Leased> {
  private readonly log: QuietLog;
  private readonly leases: Leases<Item>;
  private readonly inFlight = new Map<Item, Promise<void>>();
  private readonly jobs = new Set<Promise<unknown>>();
  private readonly abandoned: Item[] = [];
  private readonly aborting = new AbortController();
  /** Room promised to leases that have not come back yet. */
  private reserved = 0;
  private stopping = false;

  constructor(
    private readonly backlog: Backlog<Item>,
    database: Database,
    private readonly queues: Queues,
  ) {
    this.log = new QuietLog(new Logger(backlog.constructor.name));
    this.leases = new Leases(database, backlog);
    setMaxListeners(0, this.aborting.signal);
  }

  /** Whether one more job would find something to do here, if anything is due. */
  get hasRoom(): boolean {
    return this.jobs.size < jobLimit() && this.room > 0;
  }

  async runJob(): Promise<void> {
    if (!this.hasRoom) return;
    const job = this.workOnBatches();
    this.jobs.add(job);
    const isMoreDue = await job.finally(() => this.jobs.delete(job));
    if (isMoreDue) this.askForMore();
  }

  renewLeases(): Promise<void> {
    return this.leases.renew([...this.inFlight.keys()]);
  }

  /** Lets work under way finish for a moment, then hands the rest back for another worker. */
  async stop(): Promise<void> {
    this.stopping = true;
    const finished = Promise.allSettled(this.jobs).then(() => Promise.all(this.inFlight.values()));
    await Promise.race([finished, sleep(GRACE_MS, undefined, { ref: false })]);
    this.aborting.abort();
    await finished;
    await this.leases
      .release(this.abandoned)
      .catch((error) => this.log.warn('Leases were left to expire', error));
  }

  /** How many items a new batch could hold. */
  private get room(): number {
    if (this.stopping) return 0;
    return Math.min(this.backlog.batchSize, this.backlog.maxInFlight - this.inFlight.size - this.reserved);
  }

  /** A job costs as much as twenty checks, so it goes on for a while. Tells whether more is probably due. */
  private async workOnBatches(): Promise<boolean> {
    const endsAt = performance.now() + JOB_MS;
    do {
      if (!(await this.workOnBatch(this.room))) return false;
    } while (performance.now() < endsAt && this.jobs.size <= jobLimit() && this.room > 0);
    return true;
  }

  /** Tells whether the batch was full, in which case more is probably due. */
  private async workOnBatch(limit: number): Promise<boolean> {
    this.reserved += limit;
    const items = await this.leases.take(limit).finally(() => (this.reserved -= limit));
    const done = quorum(items.map((item) => this.begin(item)));
    const isFull = items.length === limit;
    if (isFull) this.askForMore();
    await done;
    return isFull;
  }

  private askForMore(): void {
    if (this.hasRoom) void this.queues.wake(this.backlog.table);
  }

  private begin(item: Item): Promise<void> {
    const { signal } = this.aborting;
    const work = this.backlog.work(item, signal).then(
      () => void this.inFlight.delete(item),
      (error) => {
        this.inFlight.delete(item);
        if (signal.aborted) this.abandoned.push(item);
        else this.log.error('Work failed, and is tried again when its lease runs out', error);
      },
    );
    this.inFlight.set(item, work);
    return work;
  }
}

function quorum(work: readonly Promise<void>[]): Promise<void> {
  let awaited = Math.ceil(work.length * QUORUM);
  if (awaited === 0) return Promise.resolve();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, PATIENCE_MS);
    const onDone = () => {
      awaited -= 1;
      if (awaited > 0) return;
      clearTimeout(timer);
      resolve();
    };
    for (const item of work) void item.then(onDone);
  });
}
