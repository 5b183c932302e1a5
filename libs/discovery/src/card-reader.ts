import { type Card, type Finding, MAX_CARD_BYTES, readCard } from '@app/card';
import type { OutboundRequest, Outcome, Reply, Visit, Zone } from '@app/egress';
import { isInline, namesOf, splitInline } from './card-url.js';
import { Fetcher, type FetcherOptions } from './fetcher.js';
import { inlineReply } from './manifest-copy.js';
import { type FetchRecord, type Miss, missOfContent, missOfStatus, recordOfMiss } from './miss.js';
import type { Provenance } from './provenance.js';
import { discoveryRules } from './rules.js';
import { hasCredential } from './target.js';

/** Constant, since one URL may serve a different card for each `A2A-Version`. */
const CARD_HEADERS = { accept: 'application/json', 'a2a-version': '1.0' };

const LIKE_A_CARD = /^\s*\{.*?(?:skills|capabilities|supportedInterfaces|protocolVersion)/s;

/** A listable card as it was served. */
export interface CardDocument {
  /** The agent's identity: the card's URL after permanent redirects. */
  cardUrl: string;
  /** Where temporary redirects ended, if there were any. */
  servedFrom?: string;
  /** Where each redirect led, if there were any. It is not stored. */
  via?: string[];
  zone: Zone;
  /** As published. */
  bytes: Buffer;
  card: Card;
  /** About the card and the way it is served. */
  findings: Finding[];
  foundBy: Provenance;
}

/** Every address that the card was read through, each once. */
export const urlsReadOf = ({ cardUrl, servedFrom = cardUrl, via = [] }: CardDocument): string[] => [
  ...new Set([cardUrl, servedFrom, ...via]),
];

/** A listable card, read from one URL. */
export interface Hit {
  ok: true;
  /** The URL that was asked for. */
  url: string;
  document: Omit<CardDocument, 'foundBy'>;
  reply: Reply;
}

type Attempt = Hit | Miss;

export const cardRequest = (url: string, reach: Zone, headers: Record<string, string>): OutboundRequest => ({
  url,
  purpose: 'document',
  reach,
  headers: { ...CARD_HEADERS, ...headers },
  maxBytes: MAX_CARD_BYTES,
  redirects: 'all',
});

/** Judges by the body, since `Content-Type` is wrong as often for cards as for catch-all pages. */
function judgeCard(url: string, reply: Reply): Attempt {
  const refusal = missOfStatus(url, reply);
  if (refusal) return refusal;

  const reading = readCard(reply.body, { url: reply.url });
  if (!reading.ok) {
    const miss = missOfContent(url, reply.status, reading.rejection, reading.findings);
    return { ...miss, malformed: miss.reason === 'not-json' && LIKE_A_CARD.test(reply.body.toString()) };
  }

  const document = {
    ...locate(url, reply),
    ...(reply.hops.length > 0 && { via: reply.hops.map(({ to }) => withoutCredential(to)) }),
    zone: reply.zone,
    bytes: reply.body,
    card: reading.card,
    findings: [...reading.findings, ...servingFindings(reply)],
  };
  return { ok: true, url, document, reply };
}

/** A card's URL is where the leading run of permanent redirects ends (RFC 9110 §15.4). */
export function locate(
  url: string,
  reply: Pick<Reply, 'url' | 'hops'>,
): Pick<CardDocument, 'cardUrl' | 'servedFrom'> {
  let cardUrl = url;
  for (const { status, to } of reply.hops) {
    // A signed URL expires, whatever the status says.
    const isPermanent = (status === 301 || status === 308) && !hasCredential(new URL(to));
    if (!isPermanent) return { cardUrl, servedFrom: withoutCredential(reply.url) };
    cardUrl = to;
  }
  return { cardUrl };
}

function withoutCredential(location: string): string {
  const url = new URL(location);
  return hasCredential(url) ? url.origin + url.pathname + url.hash : location;
}

const allowsBrowsers = ({ headers }: Reply): boolean => 'access-control-allow-origin' in headers;

function* servingFindings(reply: Reply): Iterable<Finding> {
  const { finding } = discoveryRules;
  if (reply.zone === 'public' && reply.url.startsWith('http:')) {
    yield finding('card-over-plain-http', '', 'The card is served over plain http.');
  }
  if (!allowsBrowsers(reply) && !isInline(reply.url)) {
    yield finding('card-cors-missing', '', 'The card is served without Access-Control-Allow-Origin.');
  }
}

function recordOf(attempt: Attempt): FetchRecord {
  const { url } = attempt;
  if (!attempt.ok) return recordOfMiss(attempt);
  const { cardUrl, servedFrom = cardUrl } = attempt.document;
  const detail = servedFrom === url ? 'An A2A card.' : `An A2A card, after a redirect to ${servedFrom}.`;
  return { url, outcome: 'card', status: attempt.reply.status, detail };
}

/** Many servers send their CORS header only to a request that names an origin. */
const CROSS_ORIGIN = { origin: 'https://rollcall.invalid' };

/** Why an agent's card could not be read: at the URL asked for, then at its other well-known name. */
export interface Absence {
  ok: false;
  misses: [own: Miss] | [own: Miss, other: Miss];
}

/** Reads the card of one agent, wherever it may be, and no URL twice. */
export class CardReader {
  readonly fetcher: Fetcher;
  private readonly attempts = new Map<string, Attempt>();
  private readonly replies = new Map<string, Reply>();

  constructor(visit: Visit, options: FetcherOptions) {
    this.fetcher = new Fetcher(visit, options);
  }

  /** The URLs that turned out to hold no card, whether or not it took a request to tell. */
  missedUrls(counts: (miss: Miss) => boolean = () => true): string[] {
    return [...this.attempts].filter(([, attempt]) => !attempt.ok && counts(attempt)).map(([url]) => url);
  }

  /** What a URL that was tried for a card gave instead: it may be a page or a manifest. */
  servedAt(url: string): Reply | Miss | undefined {
    const attempt = this.attempts.get(url);
    return attempt?.ok ? attempt.reply : (this.replies.get(url) ?? attempt);
  }

  /** Reads the card under each of its names until one gives it; the current well-known name wins. */
  async readAgent(cardUrl: string): Promise<Hit | Absence> {
    const [preferred, legacy] = namesOf(cardUrl);
    const first = await this.read(preferred);
    if (first.ok) return first;
    if (!legacy) return { ok: false, misses: [first] };

    const second = await this.read(legacy);
    if (second.ok) return isInline(cardUrl) ? second : withLegacyAdvice(second, first);
    return { ok: false, misses: cardUrl === legacy ? [second, first] : [first, second] };
  }

  /** An inline card's bytes, unparsed. */
  async fetchInline(cardUrl: string): Promise<Reply | Miss> {
    const copy = await this.fetcher.manifest(splitInline(cardUrl)[0]);
    return copy.ok ? inlineReply(copy, cardUrl) : copy;
  }

  /** Takes in what a conditional request got, so that it is asked again only if that would show more. */
  adopt(url: string, outcome: Outcome): void {
    if (outcome.ok && outcome.status === 304) return;
    const reply = this.fetcher.adopt(url, outcome);
    const attempt = reply.ok ? judgeCard(url, reply) : reply;
    if (!attempt.ok || allowsBrowsers(attempt.reply)) this.attempts.set(url, attempt);
  }

  private async read(url: string): Promise<Attempt> {
    const known = this.attempts.get(url);
    if (known) return known;

    const reply = await (isInline(url) ? this.fetchInline(url) : this.fetchCard(url));
    const attempt = reply.ok ? judgeCard(url, reply) : reply;
    if (attempt.ok || !attempt.untried) this.attempts.set(url, attempt);
    if (reply.ok) {
      this.replies.set(url, reply);
      this.fetcher.log.note(recordOf(attempt));
    }
    return attempt;
  }

  private async fetchCard(url: string): Promise<Reply | Miss> {
    const { fetcher } = this;
    const reply = await fetcher.fetch(cardRequest(url, fetcher.reach, CROSS_ORIGIN));
    // CORS middleware may refuse an origin that it does not know, with 403 or by throwing.
    const mayBeCors = reply.status === 403 || reply.status === 500;
    return mayBeCors ? fetcher.fetch(cardRequest(url, fetcher.reach, {})) : reply;
  }
}

function withLegacyAdvice(hit: Hit, current: Miss): Hit {
  const message = `The card is at the legacy path only. ${current.detail}`;
  const advice = discoveryRules.finding('card-only-at-legacy-path', '', message);
  return { ...hit, document: { ...hit.document, findings: [...hit.document.findings, advice] } };
}
