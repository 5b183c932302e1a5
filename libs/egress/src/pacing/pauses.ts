import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { duration, parseUrl, retryAfterMs } from '@app/base';
import type { AgentAddress, Deferral, OutboundRequest, Pause, VisitOptions } from '../exchange.js';
import { deferral } from '../failure.js';
import type { VettedUrl } from '../guard/url.js';
import type { Head, HttpResponse } from '../http/round-trip.js';
import type { PacingStore } from './store.js';

export const DEFAULT_PAUSE_MS = 30_000;

/** How long a response asks us to stay away, in ms, or `undefined` if it does not. */
export function requestedPauseMs(
  { status, headers }: Pick<HttpResponse, 'status' | 'headers'>,
  now = Date.now,
  random = Math.random,
): number | undefined {
  const asked = retryAfterMs(status, headers, now);
  return asked ?? (status === 429 ? DEFAULT_PAUSE_MS * (1 + random()) : undefined);
}

/** This many addresses of a host must ask for a pause, with no other answer between them, to pause all of it. */
export const BROAD_REFUSALS = 5;
/** Each further refusal doubles it, up to what the host asked for. */
export const FIRST_HOST_PAUSE_MS = 30_000;
/** A pause that ends this soon is waited for. */
const SHORT_PAUSE_MS = 2000;
/** A key must fit in a database's index. */
const MAX_KEY_LENGTH = 2100;

type Address = Pick<AgentAddress, 'url' | 'tenant'>;

/** A gRPC endpoint may be written without a scheme. */
const parseTyped = (url: string) => parseUrl(url.includes('://') ? url : `https://${url}`);

/** An agent's base URL and its two well-known card paths are one address, as are its http and https forms. */
function addressKey({ url, tenant }: Address): string {
  const { host = '', pathname = '', search = '', hash: fragment = '' } = parseTyped(url) ?? {};
  const path = pathname.replace(/\/(\.well-known\/agent(-card)?\.json)?$/, '');
  const key = `${host}/${path}${search}${fragment}`.slice(0, MAX_KEY_LENGTH);
  return tenant ? `${key} ${hash('sha256', tenant)}` : key;
}

/** Each port counts as a host of its own here, since it is most often another server. */
const hostKey = (url: string) => parseTyped(url)?.host ?? '';

/** The keys of every pause that would hold up an agent's check. An inline card is read at its manifest's URL. */
export const keysOfAgent = (cardUrl: string, endpoints: readonly Address[]): string[] =>
  [{ url: cardUrl }, { url: cardUrl.replace(/#.*/, '') }, ...endpoints].flatMap((address) => [
    addressKey(address),
    hostKey(address.url),
  ]);

/** The name or address of the host that a key belongs to. */
export const hostOfKey = (key: string): string => parseUrl(`https://${key}`)?.hostname ?? '';

function pausedAt(url: string, pause: Pause, waitMs: number): Deferral {
  const until = new Date(pause.until).toISOString().replace(/T(.*)\..*/, ' $1 UTC');
  const detail =
    `${pause.url} answered ${pause.status} and asks for a pause. Nothing is sent to ` +
    `${pause.scope === 'host' ? 'that host' : 'it'} for ${duration(Math.ceil(waitMs / 1000))}, until ${until}.`;
  return { ...deferral(url, detail, waitMs), pause };
}

/** Tells one agent's trouble from its host's, by how many addresses in a row have asked this process for a pause. */
export class Refusals {
  private readonly byOrigin = new LRUCache<string, Set<string>>({ max: 10_000 });

  /** Counts a refusal, and tells for how long it pauses the whole host, if it does. */
  add(origin: string, key: string, askedMs: number): number | undefined {
    const keys = this.byOrigin.get(origin) ?? new Set();
    this.byOrigin.set(origin, keys);
    const hostPauseMs = () => FIRST_HOST_PAUSE_MS * 2 ** (keys.size - BROAD_REFUSALS);
    // Past that, more keys would only take memory.
    if (keys.size < BROAD_REFUSALS || hostPauseMs() < askedMs) keys.add(key);
    return keys.size < BROAD_REFUSALS ? undefined : Math.min(askedMs, hostPauseMs());
  }

  clear(origin: string): void {
    this.byOrigin.delete(origin);
  }
}

type Request = Pick<OutboundRequest, 'url' | 'endpoint'>;

const isForRobots = ({ url }: Request) =>
  url.endsWith('/robots.txt') && parseUrl(url)?.pathname === '/robots.txt';

/** The card that named the endpoint, or the URL that was asked for before any redirect. */
const keyOfReferrer = ({ url, endpoint }: Request) => addressKey({ url: endpoint?.cardUrl ?? url });

/** Keeps one visit's requests to the pauses that sites have asked for, and records new ones. */
export class VisitPauses {
  private address?: string;
  /** Once a site has answered, the visit's address may lead to agents that need not wait. */
  private isAnswered = false;
  private lastMet?: Pause;

  constructor(
    private readonly store: PacingStore,
    private readonly refusals: Refusals,
    private readonly options: VisitOptions,
    private readonly sleep: (ms: number) => Promise<void>,
  ) {
    this.address = options.address;
  }

  /** Why a request, which redirects may have taken to `target`, may not be sent now. */
  async check(request: Request, target: VettedUrl): Promise<Deferral | undefined> {
    const { lane, patienceMs } = this.options;
    const address = (this.address ??= request.url);
    const keys = () => [
      addressKey(request.endpoint ?? target),
      hostKey(target.url),
      ...(this.isAnswered ? [] : [addressKey({ url: address })]),
    ];
    const pause = await this.store.findPause(keys, lane === 'submission');
    if (!pause) return undefined;

    const waitMs = Math.max(0, pause.until - Date.now());
    // A crawl that a host's pause interrupts would otherwise lose all the cards that it has yet to read.
    const isWorthWaiting = waitMs <= SHORT_PAUSE_MS || (pause.scope === 'host' && this.isAnswered);
    if (isWorthWaiting && waitMs <= patienceMs) return this.sleep(waitMs).then(() => undefined);

    const referrer = keyOfReferrer(request);
    if (referrer !== addressKey(target)) await this.store.savePause([referrer], pause);
    this.lastMet = pause;
    return pausedAt(target.url, pause, waitMs);
  }

  /** Takes note of a response. If it asks for a pause, the request is put off. */
  noteResponse(request: Request, target: VettedUrl, response: Head): Promise<Deferral> | undefined {
    const askedMs = requestedPauseMs(response);
    if (askedMs !== undefined) return this.begin(request, target, response.status, askedMs);
    // Gateways often answer for robots.txt themselves, however the agents behind them fare.
    if (!isForRobots(request)) {
      this.refusals.clear(target.origin);
      this.isAnswered = true;
    }
    return undefined;
  }

  async holdBackAddress(): Promise<void> {
    const { address, lastMet } = this;
    if (address && lastMet) await this.store.savePause([addressKey({ url: address })], lastMet);
  }

  private async begin(
    request: Request,
    target: VettedUrl,
    status: number,
    askedMs: number,
  ): Promise<Deferral> {
    const { anonymous } = this.options;
    const now = Date.now();
    const hostPause = (url: string, ms: number): Pause => ({
      url: new URL(url).origin,
      scope: 'host',
      status,
      until: now + ms,
    });
    const subject = request.endpoint ?? target;
    const url = parseTyped(subject.url)?.href ?? target.url;
    let pause: Pause = { url, scope: 'url', status, until: now + askedMs };

    if (!isForRobots(request)) {
      const key = addressKey(subject);
      const referrer = keyOfReferrer(request);
      // The other places where this agent's card might be are not tried, as they would count as more refusals.
      if (!request.endpoint && referrer === addressKey({ url: this.address ?? url })) this.isAnswered = false;
      const hostMs = anonymous ? undefined : this.refusals.add(target.origin, referrer, askedMs);
      await this.store.savePause([key, referrer], pause);
      if (hostMs !== undefined)
        await this.store.savePause([hostKey(target.url)], hostPause(target.url, hostMs));
    } else if (!anonymous) {
      // robots.txt belongs to no one agent, so it speaks for its host.
      pause = hostPause(request.url, askedMs);
      await this.store.savePause([hostKey(request.url)], pause);
    }
    this.lastMet = pause;
    return pausedAt(target.url, pause, askedMs);
  }
}
