import { isWithinReach, type Reply, type Zone } from '@app/egress';
import type { FetchRecord } from './document.js';
import { MAX_FETCH_RECORDS } from './limits.js';
import type { ManifestCopy } from './manifest-copy.js';
import type { Miss, MissReason } from './miss.js';

/** Besides a failure to connect, what every other URL of the origin would meet too. */
const ORIGIN_WIDE = new Set<MissReason>(['address-refused', 'robots-unreachable', 'tls-failed']);

const UNANSWERED = new Set<MissReason>(['timeout', 'connection-broken', 'tls-failed', 'robots-unreachable']);

/** Two in a row, so that one hanging path hides no card, and a silent host costs no more. */
const MAX_TIMEOUTS = 2;

const originOf = (url: string) => url.slice(0, url.indexOf('/', 'https://'.length));

/** What one piece of work has learnt from its requests so far. */
export class Trail {
  /** The first URLs tried, in order. */
  readonly fetches: FetchRecord[] = [];
  /** By reach and URL. */
  readonly manifests = new Map<string, Promise<ManifestCopy | Miss>>();
  /** Whether any answer has come from a public address. */
  isPublic = false;
  /** Whether the latest request got no answer. */
  endsInSilence = false;
  /** How long the first host that asked for a pause wants it to be. */
  retryAfterMs?: number;
  private readonly closed = new Map<string, { miss: Miss; reach: Zone }>();
  private readonly timeouts = new Map<string, number>();

  constructor(private readonly onFetch?: (record: FetchRecord) => void) {}

  note(record: FetchRecord): void {
    if (this.fetches.length < MAX_FETCH_RECORDS) this.fetches.push(record);
    this.onFetch?.(record);
  }

  /** The earlier failure that makes a request to this URL's origin pointless. */
  obstacle(url: string, reach: Zone): Miss | undefined {
    const closure = this.closed.get(originOf(url));
    const mayPass = closure?.miss.reason === 'address-refused' && !isWithinReach(reach, closure.reach);
    return mayPass ? undefined : closure?.miss;
  }

  answered(url: string, { zone, hops }: Reply): void {
    this.endsInSilence = false;
    this.isPublic ||= zone === 'public' && hops.length === 0;
    if (this.timeouts.size > 0) this.timeouts.delete(originOf(url));
  }

  /** `failedAt` is where the redirects from the miss's URL had led. */
  failed(miss: Miss, failedAt: string, reach: Zone): void {
    const { url, reason, unconnected } = miss;
    this.endsInSilence = unconnected === true || UNANSWERED.has(reason);
    this.retryAfterMs ??= miss.retryAfterMs;
    // A failure at the far end of a redirect says nothing about this origin's other paths.
    if (failedAt !== url && reason !== 'deferred') return;
    const origin = originOf(failedAt);
    if (reason === 'timeout') this.timeouts.set(origin, (this.timeouts.get(origin) ?? 0) + 1);
    const isSilent = (this.timeouts.get(origin) ?? 0) >= MAX_TIMEOUTS;
    if (unconnected || isSilent || reason === 'deferred' || ORIGIN_WIDE.has(reason)) {
      this.closed.set(origin, { miss, reach });
    }
  }
}
