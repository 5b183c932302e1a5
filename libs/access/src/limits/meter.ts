import type { RateLimit } from './rate-limit.js';

export type Cost = 'read' | 'write';
export type Rates = Readonly<Record<Cost, RateLimit>>;

/**
 * Counts one request against its client's limits. The route charges it before the body is read, when all
 * that is known of a call to /a2a or /mcp is that it is at least a read. The operation then settles it.
 */
export class Meter {
  private deposit?: Cost;

  constructor(
    private readonly rates: Rates,
    private readonly client: string,
  ) {}

  enter(cost: Cost): void {
    this.rates[cost].take(this.client);
    this.deposit = cost;
  }

  /** A request is one read however much it reads, as a page does, but each of its writes counts. */
  settle(cost: Cost): void {
    if (cost === 'read') return;
    const { deposit } = this;
    this.deposit = undefined;
    if (deposit === 'write') return;
    if (deposit === 'read') this.rates.read.giveBack(this.client);
    this.rates.write.take(this.client);
  }
}
