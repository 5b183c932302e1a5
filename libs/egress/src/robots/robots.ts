import { LRUCache } from 'lru-cache';
import { DAY_MS, HOUR_MS } from '@app/base';
import type { Agentmaps, Deferral, Failure, OutboundRequest, Outcome } from '../exchange.js';
import { failure } from '../failure.js';
import type { VettedUrl } from '../guard/url.js';
import {
  allows,
  isBlanketRefusal,
  NO_RULES,
  parseAgentmaps,
  parseRobots,
  PRODUCT_TOKEN,
  type RobotsRules,
} from './robots-rules.js';

/** RFC 9309 §2.5 asks for at least 500 KiB. */
export const MAX_ROBOTS_BYTES = 512 * 1024;

export const MAX_AGE_MS = DAY_MS;
/** An unreachable file does not stop a probe, so probes need not ask for it at every check. */
const UNREACHABLE_MAX_AGE_MS = HOUR_MS;
/** Whoever submits a target again after a refusal has probably just corrected the file. */
const REFUSAL_FRESH_MS = 5000;
/** Room for 100,000 origins with 20 rules each, or twice as many with none. */
const CACHE_BYTES = 96 * 1024 * 1024;
const ENTRY_BYTES = 500;

/** A file that was read, or `unreachable` from a host that does accept connections. */
interface RobotsCopy {
  ok: true;
  rules: RobotsRules | 'unreachable';
  /** Of an `unreachable` file that was answered with an error. */
  status?: number;
  agentmaps?: Agentmaps;
  readAt: number;
}

export type RobotsReading = RobotsCopy | Failure | Deferral;

/** RFC 9309 §2.3.1 */
function interpret(outcome: Outcome, url: string, readAt: number): RobotsReading {
  const copy = (rules: RobotsCopy['rules']): RobotsCopy => ({ ok: true, rules, readAt });
  if (outcome.ok) {
    if (outcome.status >= 500) return { ...copy('unreachable'), status: outcome.status };
    if (outcome.status >= 300) return copy(NO_RULES);
    const text = outcome.body.toString();
    // A rule that is cut short would match more than its author meant.
    const lines = outcome.truncated ? text.slice(0, text.lastIndexOf('\n') + 1) : text;
    const values = parseAgentmaps(lines);
    const agentmaps = values && { values, url: outcome.url, zone: outcome.zone };
    return { ...copy(parseRobots(lines)), agentmaps };
  }
  switch (outcome.reason) {
    case 'deferred':
      return outcome;
    case 'address-refused':
    case 'operator-blocked':
    case 'team-only':
    case 'redirect-refused':
    case 'too-many-redirects':
      return copy(NO_RULES);
    default: {
      const isHostDown = outcome.url === url && (outcome.unconnected || outcome.reason === 'tls-failed');
      return isHostDown ? outcome : copy('unreachable');
    }
  }
}

/** Why a request may not be made, given what became of its origin's robots.txt. */
export function robotsRefusal(
  reading: RobotsReading,
  { url, origin, path }: VettedUrl,
  purpose: OutboundRequest['purpose'],
): Failure | Deferral | undefined {
  if (!reading.ok) return { ...reading, url };
  const { rules, status } = reading;
  if (rules === 'unreachable') {
    if (purpose === 'probe') return undefined;
    const answer = status ? `a server error (HTTP ${status})` : 'no answer';
    const detail = `${origin}/robots.txt gives ${answer}, so nothing there may be read (RFC 9309).`;
    return { ...failure('robots-unreachable', url, detail), status };
  }
  if ((purpose === 'probe' && !rules.named) || allows(rules, path)) return undefined;
  const blanket = isBlanketRefusal(rules, path);
  const what = blanket ? 'the whole site for every crawler' : `this path for ${PRODUCT_TOKEN}`;
  return { ...failure('robots-disallowed', url, `${origin}/robots.txt disallows ${what}.`), blanket };
}

/** Each origin's robots.txt, for as long as it may be believed. */
export class RobotsCache {
  private readonly copies = new LRUCache<string, RobotsCopy>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ rules, agentmaps }) =>
      ENTRY_BYTES +
      (rules === 'unreachable' ? 0 : rules.source.length) +
      (agentmaps?.values.join().length ?? 0),
  });
  private readonly inFlight = new Map<string, Promise<RobotsReading>>();

  constructor(
    private readonly freshMs: number,
    private readonly now: () => number,
  ) {}

  /**
   * The stored copy, if it can decide this request. A refusal always needs a fresh one: the publisher may have
   * corrected the file and resubmitted through another worker.
   */
  recall(
    target: VettedUrl,
    purpose: OutboundRequest['purpose'],
    needsFresh: boolean,
  ): RobotsCopy | undefined {
    const copy = this.copies.get(target.origin);
    if (!copy) return undefined;
    const ageMs = this.now() - copy.readAt;
    if (copy.rules === 'unreachable') {
      return purpose === 'probe' && ageMs < (needsFresh ? this.freshMs : UNREACHABLE_MAX_AGE_MS)
        ? copy
        : undefined;
    }
    if (needsFresh && ageMs >= REFUSAL_FRESH_MS && robotsRefusal(copy, target, purpose)) return undefined;
    if (ageMs < this.freshMs) return copy;
    return !needsFresh && ageMs < MAX_AGE_MS && !robotsRefusal(copy, target, purpose) ? copy : undefined;
  }

  agentmaps(origin: string): Agentmaps | undefined {
    return this.copies.get(origin)?.agentmaps;
  }

  /** The stored copy, for a request that is not bound by it and wants only its `Agentmap` records. */
  recallForAgentmaps(origin: string, needsFresh: boolean): RobotsCopy | undefined {
    const copy = this.copies.get(origin);
    return copy && this.now() - copy.readAt < (needsFresh ? this.freshMs : MAX_AGE_MS) ? copy : undefined;
  }

  /** Reads an origin's file, or joins the reading that is under way. */
  async read(origin: string, fetch: (url: string) => Promise<Outcome>): Promise<RobotsReading> {
    for (let shared; (shared = this.inFlight.get(origin));) {
      // Another visit's abort or lack of patience says nothing about this one.
      const reading = await shared.catch(() => undefined);
      if (reading && (reading.ok || reading.reason !== 'deferred')) return reading;
    }
    const url = `${origin}/robots.txt`;
    const own = fetch(url)
      .then((outcome) => {
        const reading = interpret(outcome, url, this.now());
        if (reading.ok) this.copies.set(origin, reading);
        return reading;
      })
      .finally(() => this.inFlight.delete(origin));
    this.inFlight.set(origin, own);
    return own;
  }
}
