import type { Purpose } from './exchange.js';

export interface Terms {
  obeysRobots: boolean;
  mayRedirect: boolean;
  /** When the policy's credentials for the URL are sent. `asked` leaves it to the request's `authenticate`. */
  credentials: 'always' | 'asked' | 'never';
  /** Replaces the usual deadline. */
  timeoutMs?: number;
}

/** robots.txt is for crawling. It has no say over a request that its receiver asked for. */
export const TERMS: Readonly<Record<Purpose, Terms>> = {
  document: { obeysRobots: true, mayRedirect: true, credentials: 'always' },
  probe: { obeysRobots: true, mayRedirect: true, credentials: 'asked' },
  message: { obeysRobots: false, mayRedirect: false, credentials: 'asked', timeoutMs: 60_000 },
  proof: { obeysRobots: false, mayRedirect: false, credentials: 'never' },
  token: { obeysRobots: false, mayRedirect: false, credentials: 'never' },
  webhook: { obeysRobots: false, mayRedirect: false, credentials: 'never', timeoutMs: 15_000 },
};

export const ROBOTS_TERMS: Terms = { ...TERMS.document, obeysRobots: false };
