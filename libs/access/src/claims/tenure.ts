import type { Look, ProofMethod } from './proof.js';

/** A proof is looked for again after this many check intervals: hourly, by default. */
export const INTERVALS_PER_RECHECK = 4;
/** How many rechecks an owner keeps the host for, once its proof is gone, and while it cannot be reached. */
const RECHECKS_WHEN_ABSENT = 2;
const RECHECKS_WHEN_UNKNOWN = 72;

export interface Tenure {
  state: 'pending' | 'verified';
  /** How the proof was last seen. */
  method: ProofMethod | null;
  expiresAt: Date;
}

/** A claim after one look for its proof, with when it is next due; undefined if it has ended. */
export function afterLooks(
  before: Tenure,
  looks: readonly Look[],
  now: number,
  recheckMs: number,
): (Tenure & { dueAt: Date }) | undefined {
  const after = (rechecks: number) => new Date(now + rechecks * recheckMs);
  const proof = looks.find(({ result }) => result === 'found');
  const hasExpired = before.expiresAt.getTime() <= now;
  if (proof && !(hasExpired && before.state === 'pending')) {
    return {
      state: 'verified',
      method: proof.method,
      expiresAt: after(RECHECKS_WHEN_UNKNOWN),
      dueAt: after(1),
    };
  }
  if (hasExpired) return undefined;

  const { state, method, expiresAt } = before;
  if (state === 'pending') return { state, method, expiresAt, dueAt: expiresAt };
  const isGone = looks.some((look) => look.method === method && look.result === 'absent');
  const endsAt = isGone ? earlier(expiresAt, after(RECHECKS_WHEN_ABSENT)) : expiresAt;
  return { state, method, expiresAt: endsAt, dueAt: earlier(endsAt, after(1)) };
}

const earlier = (a: Date, b: Date) => (a < b ? a : b);
