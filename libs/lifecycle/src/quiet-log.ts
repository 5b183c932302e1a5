import type { Logger } from '@nestjs/common';

const QUIET_MS = 30_000;

/** Logs each message at most twice a minute, for faults that recur with every retry while something is away. */
export class QuietLog {
  private readonly loggedAt = new Map<string, number>();

  constructor(private readonly logger: Logger) {}

  warn(message: string, cause: unknown): void {
    if (this.isDue(message)) this.logger.warn(`${message}: ${String(cause)}`);
  }

  error(message: string, cause: unknown): void {
    if (this.isDue(message))
      this.logger.error(`${message}: ${String(cause)}`, (cause as Partial<Error> | undefined)?.stack);
  }

  private isDue(message: string): boolean {
    const now = Date.now();
    if (now - (this.loggedAt.get(message) ?? 0) < QUIET_MS) return false;
    this.loggedAt.set(message, now);
    return true;
  }
}
