import { MINUTE_MS, Problem } from '@app/base';
import {
  type Download,
  DownloadError,
  type DownloadRequest,
  isWithinReach,
  type Visit,
  type Zone,
} from '@app/egress';
import { MAX_LIST_BYTES } from '../lists/input.js';

export const BODY_TIMEOUT_MS = 15 * MINUTE_MS;
const LOOKUP_TIMEOUT_MS = 1000;

/** Ends a read. The message is for the operator. */
export class SourceUnreadable extends Error {
  override readonly name = 'SourceUnreadable';

  constructor(
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export class OutOfReach extends SourceUnreadable {}

export const isSourceFault = (error: unknown): boolean =>
  error instanceof SourceUnreadable || error instanceof DownloadError;

/** One read of a source: its downloads, and what they show of how far it can be believed. */
export class SourceFetcher {
  /** The outermost zone that any part was served from. */
  zone: Zone = 'loopback';
  /** The first reason to think that targets were missed. */
  doubt?: string;
  /** Set in its place if what was missed lies outside these domains, so that targets under them can still leave. */
  gap?: { detail: string; wholeDomains: string[] };
  retryAfterMs?: number;
  /** Marks what was read, for a kind that can tell from it whether anything has changed since. */
  cursor?: string;
  /** The hosts of entries that are still there, but cannot be understood. Their earlier targets stay. */
  readonly unclearHosts: string[] = [];

  constructor(
    private readonly visit: Visit,
    private readonly isTrusted = false,
  ) {}

  /** Why the read is not complete, if it is not. */
  get shortfall(): string | undefined {
    return this.doubt ?? this.gap?.detail;
  }

  /** The innermost zone that the source's targets may be in. */
  get reach(): Zone {
    return this.isTrusted ? 'loopback' : this.zone;
  }

  /** Throws `SourceUnreadable` unless the answer is 200. */
  async download(url: string, maxBytes = MAX_LIST_BYTES): Promise<Download> {
    const reply = await this.ask({ url, purpose: 'document', maxBytes, bodyTimeoutMs: BODY_TIMEOUT_MS });
    if (reply.status === 401 || reply.status === 403)
      throw new SourceUnreadable(
        `${url} answered ${reply.status}. Credentials for it go in ROLLCALL_POLICY_FILE.`,
      );
    if (reply.status !== 200) throw new SourceUnreadable(`${url} answered ${reply.status}.`);
    return reply;
  }

  /** Throws `SourceUnreadable` if there is no answer at all. */
  async ask(request: Omit<DownloadRequest, 'reach' | 'redirects'>): Promise<Download> {
    const reply = await this.visit.download({ ...request, reach: this.zone, redirects: 'all' });
    if (!reply.ok && reply.reason === 'address-refused') throw new OutOfReach(reply.detail);
    if (!reply.ok)
      throw new SourceUnreadable(reply.detail, reply.reason === 'deferred' ? reply.retryAfterMs : undefined);
    if (reply.status === 200 && isWithinReach(reply.zone, this.zone)) this.zone = reply.zone;
    return reply;
  }

  /** Why a crawl of this target would be refused for its address, if it would. */
  async refusalOf(target: string): Promise<string | undefined> {
    return (await this.visit.refusalOf(target, this.reach, LOOKUP_TIMEOUT_MS))?.detail;
  }

  /** What `read` gives, or null if its downloads are from another zone, which then leaves this one's as it is. */
  async ifInZone<Result>(read: (separate: SourceFetcher) => Promise<Result>): Promise<Result | null> {
    const separate = new SourceFetcher(this.visit);
    separate.zone = this.zone;
    try {
      const result = await read(separate);
      return separate.zone === this.zone ? result : null;
    } catch (error) {
      if (error instanceof OutOfReach) return null;
      throw error;
    }
  }

  /** Says that the doubt so far does not touch the targets under these domains. */
  confineDoubt(wholeDomains: string[]): void {
    if (this.doubt === undefined || wholeDomains.length === 0) return;
    this.gap = { detail: this.doubt, wholeDomains };
    this.doubt = undefined;
  }

  /** Keeps an error that is the source's fault as the read's `doubt`, and rethrows any other. */
  note(error: unknown): void {
    if (error instanceof SourceUnreadable) {
      this.doubt ??= error.message;
      this.retryAfterMs ??= error.retryAfterMs;
    } else if (error instanceof DownloadError) this.doubt ??= error.failure.detail;
    else if (error instanceof Problem) this.doubt ??= `${error.message} ${error.fix}`;
    else throw error;
  }
}
