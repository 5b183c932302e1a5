import type { Outcome, Reply, Visit } from '@app/egress';
import { allowsBrowsers, cardRequest, judge, recordOf, type Attempt, type Hit } from './attempt.js';
import { Fetcher, type FetcherOptions } from './fetcher.js';
import { isInline, splitInline } from './inline-url.js';
import { inlineReply } from './manifest-copy.js';
import type { Miss } from './miss.js';
import { discoveryRules } from './rules.js';
import { namesOf } from './well-known.js';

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
    const attempt = reply.ok ? judge(url, reply) : reply;
    if (!attempt.ok || allowsBrowsers(attempt.reply)) this.attempts.set(url, attempt);
  }

  private async read(url: string): Promise<Attempt> {
    const known = this.attempts.get(url);
    if (known) return known;

    const reply = await (isInline(url) ? this.fetchInline(url) : this.fetchCard(url));
    const attempt = reply.ok ? judge(url, reply) : reply;
    if (attempt.ok || !attempt.untried) this.attempts.set(url, attempt);
    if (reply.ok) {
      this.replies.set(url, reply);
      this.fetcher.trail.note(recordOf(attempt));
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
