import type { Lane } from '../exchange.js';

/** The budget that a request draws on. */
export interface Pace {
  /** A host, or a URL prefix that the policy gives a rate of its own. */
  host: string;
  /** Its rate, as the time from one request to the next. */
  gapMs: number;
}

/** Asks for a turn, which is leave to send one request to a host. */
export interface TurnRequest extends Pace {
  lane: Lane;
  /** The longest that it will wait for the turn. */
  patienceMs: number;
  /** Its visit has had a turn here already, which would be wasted if the work were dropped half done. */
  continuing?: boolean;
  /** How many more requests it would like to send without asking again. Default 1, as a check is two requests. */
  spares?: number;
}

export type TurnGrant =
  | {
      granted: true;
      waitMs: number;
      /** How many requests may follow the first without asking again. */
      spares: number;
      /** Set if the host's line of checks is longer than their interval. */
      crowded?: boolean;
    }
  | { granted: false; retryAfterMs: number };

/**
 * How far ahead a host is booked, in ms from now. Every request adds its gap to `total`, which runs down with time
 * (the generic cell rate algorithm). Each lane's figure is how far ahead its guaranteed share is booked.
 */
export type BookedTime = Record<'total' | Lane, number>;

export const BURST = 10;

/** Up to this wait, the queue is first come, first served. A lane that joins a longer one draws on its share. */
const OPEN_QUEUE_MS = 500;

/** The part of a host's rate that a lane gets however busy the others are. Under 1 in sum, so the queue drains. */
const SHARES: Record<Lane, number> = { submission: 0.4, routine: 0.4, foreign: 0.1 };

export const nothingBooked = (): BookedTime => ({ total: 0, submission: 0, routine: 0, foreign: 0 });

/** A host that is booked no further than this is quiet: most of its burst is left, and enough for the spares. */
export const quietLimitMs = (gapMs: number, spares = 1): number => Math.min(4, BURST - 1 - spares) * gapMs;

/** Answers one host's requests in order, and adds those that are granted to `booked`. A refusal costs nothing. */
export function grantTurns(booked: BookedTime, requests: readonly TurnRequest[]): TurnGrant[] {
  let refused = 0;
  return requests.map(({ gapMs, lane, patienceMs, continuing, spares: wanted = 1 }): TurnGrant => {
    const waitMs = Math.max(0, booked.total - (BURST - 1) * gapMs);
    const needsShare = waitMs > OPEN_QUEUE_MS;
    if (waitMs > patienceMs || (needsShare && booked[lane] > 0 && !continuing)) {
      const turnInMs = waitMs > patienceMs ? waitMs : Math.min(booked[lane], waitMs - OPEN_QUEUE_MS);
      // Those refused together are told to come back one after another.
      return { granted: false, retryAfterMs: turnInMs + gapMs * refused++ };
    }
    if (needsShare) booked[lane] += gapMs / SHARES[lane];
    // While the host is quiet, an unused spare costs nobody a long wait.
    const spares = lane === 'routine' && booked.total <= quietLimitMs(gapMs, wanted) ? wanted : 0;
    booked.total += (1 + spares) * gapMs;
    return { granted: true, waitMs, spares };
  });
}

/** The share of a host's rate that its line is paced for. The rest is room for retries and submissions. */
const LINE_SHARE = 0.9;

/**
 * A check's place in its host's line. Checks that the budget cannot take wait there, one after another. A line is
 * stored only as the time at which it ends, since each agent keeps its own place as the time of its next check.
 */
export interface PlaceInLine extends Pace {
  /** Cards from other sites have a line of their own, so that no number of them holds up a host's own. */
  foreign: boolean;
  /** How many requests the check sends to the host. */
  requests: number;
  /** How often the agent is meant to be checked. A host whose line is longer than this is crowded. */
  intervalMs: number;
}

/** How much these places add to a line. */
export const lengthMsOf = (places: readonly PlaceInLine[]): number =>
  places.reduce((sum, { requests, gapMs }) => sum + (requests * gapMs) / LINE_SHARE, 0);
