import { LRUCache } from 'lru-cache';
import type { Pause } from '../exchange.js';
import { type BookedTime, type TurnGrant, grantTurns, nothingBooked, type TurnRequest } from './budget.js';

/** Where hosts' budgets and pauses are kept, and so who shares them: one process, or every worker. */
export interface PacingStore {
  reserve(request: TurnRequest): Promise<TurnGrant>;
  /**
   * The last to end of the pauses under the keys, which are worked out only if there is any pause at all.
   * Unless `fresh`, the answer may be a few seconds old.
   */
  findPause(keys: () => string[], fresh: boolean): Promise<Pause | undefined>;
  /** Keeps a pause under the key of each address that it holds back, unless that has one which ends later. */
  savePause(keys: readonly string[], pause: Pause): Promise<void>;
}

/** Those that have ended do not count. */
export const lastToEnd = (pauses: readonly (Pause | undefined)[], now = Date.now()): Pause | undefined =>
  pauses.reduce((last, pause) => (pause && pause.until > (last?.until ?? now) ? pause : last), undefined);

/** The store of a process that has no database, such as `rollcall validate`. */
export class MemoryPacing implements PacingStore {
  private readonly hosts = new LRUCache<string, { booked: BookedTime; at: number }>({ max: 10_000 });
  private readonly pauses = new LRUCache<string, Pause>({ max: 10_000 });

  constructor(private readonly now: () => number = () => performance.now()) {}

  async reserve(request: TurnRequest): Promise<TurnGrant> {
    const at = this.now();
    const before = this.hosts.get(request.host) ?? { booked: nothingBooked(), at };
    const left = (key: keyof BookedTime) => Math.max(0, before.booked[key] - (at - before.at));
    const booked = {
      total: left('total'),
      submission: left('submission'),
      routine: left('routine'),
      foreign: left('foreign'),
    };
    this.hosts.set(request.host, { booked, at });
    return grantTurns(booked, [request])[0]!;
  }

  async findPause(keys: () => string[]): Promise<Pause | undefined> {
    return this.pauses.size === 0 ? undefined : lastToEnd(keys().map((key) => this.pauses.get(key)));
  }

  async savePause(keys: readonly string[], pause: Pause): Promise<void> {
    for (const key of keys) this.pauses.set(key, lastToEnd([this.pauses.get(key), pause]));
  }
}
