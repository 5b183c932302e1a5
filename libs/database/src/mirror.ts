import { Logger } from '@nestjs/common';
import sql from 'sql-template-tag';
import { QuietLog } from '@app/base';
import type { Database, Session } from './database.js';
import { type Notifications, notify } from './notifications.js';

/** The name of a counter, and of a channel. */
type Topic = `rollcall_${'blocks' | 'keys' | 'needs' | 'sign_outs'}`;

/** Makes every mirror of the topic load again once the transaction commits. */
export async function announce(transaction: Session, topic: Topic): Promise<void> {
  await transaction.execute(sql`
    INSERT INTO counter (name, value) VALUES (${topic}, 1)
    ON CONFLICT (name) DO UPDATE SET value = counter.value + 1`);
  await notify(transaction, topic);
}

/** Keeps something in memory equal to rows that seldom change. While Postgres is away, it stays as it was. */
export class Mirror {
  private readonly stopping = new AbortController();
  private version?: number;
  private last: Promise<unknown> = Promise.resolve();
  private waiting?: Promise<void>;
  private running?: Promise<void>;

  constructor(
    private readonly database: Database,
    private readonly notifications: Notifications,
    private readonly topic: Topic,
    private readonly load: () => Promise<void>,
  ) {}

  async start(): Promise<void> {
    await this.refresh();
    const { signal } = this.stopping;
    const log = new QuietLog(new Logger(Mirror.name));
    const onError = (error: unknown) => log.warn(`The copy of ${this.topic} may be out of date`, error);
    this.running = this.notifications.follow(this.topic, () => this.refresh(), { signal, onError });
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  /** Resolves once the copy holds all that was committed before the call. Calls that wait together share one look. */
  refresh(): Promise<void> {
    if (this.waiting) return this.waiting;
    const look = this.last.then(async () => {
      this.waiting = undefined;
      const version = (await this.database.orm.Counter.first({ name: this.topic }))?.value ?? 0;
      if (version !== this.version) await this.load();
      this.version = version;
    });
    this.waiting = look;
    this.last = look.catch(() => undefined);
    return look;
  }
}
