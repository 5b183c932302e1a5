import { Settings } from '@app/config';
import { notify, sql } from '@app/database';
import { Egress, type Zone } from '@app/egress';
import { type Backlog, BacklogWorker, type Leased, NO_LEASE } from '@app/queue';
import { backOffMs, EVERYONE, HiddenPlaces, Moderation } from '@app/registry';
import { CLAIMS_CHANNEL, CLAIMS_TABLE, FIRST_LOOK_MS, Ownership } from './claims.js';
import { type ClaimedHost, lookForProof, type ProofLookup, type ProofMethod } from './proof.js';

/** A proof is looked for again after this many check intervals: hourly, by default. */
export const INTERVALS_PER_RECHECK = 4;
/** How many rechecks an owner keeps the host for, once its proof is gone, and while it cannot be reached. */
export const RECHECKS_WHEN_ABSENT = 2;
export const RECHECKS_WHEN_UNKNOWN = 72;

export interface ClaimStatus {
  state: 'pending' | 'verified';
  /** How the proof was last seen. */
  method: ProofMethod | null;
  expiresAt: Date;
}

/** What becomes of a claim after a search for its proof, and when it is next due. Undefined if it has ended. */
export function statusAfter(
  before: ClaimStatus & { createdAt: Date },
  looks: readonly ProofLookup[],
  now: number,
  recheckMs: number,
): (ClaimStatus & { dueAt: Date }) | undefined {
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
  if (state === 'pending') {
    // Most tokens are published within minutes, so the looks start close together.
    const waitMs = Math.min(recheckMs, backOffMs(now - before.createdAt.getTime(), FIRST_LOOK_MS));
    return { state, method, expiresAt, dueAt: earlier(expiresAt, new Date(now + waitMs)) };
  }
  const isGone = looks.some((look) => look.method === method && look.result === 'absent');
  const endsAt = isGone ? earlier(expiresAt, after(RECHECKS_WHEN_ABSENT)) : expiresAt;
  return { state, method, expiresAt: endsAt, dueAt: earlier(endsAt, after(1)) };
}

const earlier = (a: Date, b: Date) => (a < b ? a : b);

interface LeasedClaim extends Leased, ClaimedHost, ClaimStatus {
  token: string;
  reach: Zone;
  port: number | null;
  createdAt: Date;
}

/** Looks for each claim's proof until it is found, and from then on to see that it stays. */
@BacklogWorker()
export class ClaimChecks implements Backlog<LeasedClaim> {
  readonly table = CLAIMS_TABLE;
  readonly columns = sql`host, port, origin, token, reach, state, method, created_at AS "createdAt", expires_at AS "expiresAt"`;
  readonly batchSize = 20;
  readonly maxInFlight = 200;
  private readonly recheckMs: number;

  constructor(
    private readonly egress: Egress,
    private readonly moderation: Moderation,
    private readonly ownership: Ownership,
    private readonly hidden: HiddenPlaces,
    settings: Settings,
  ) {
    this.recheckMs = settings.checkIntervalSeconds * 1000 * INTERVALS_PER_RECHECK;
  }

  async work(claim: LeasedClaim, signal: AbortSignal): Promise<void> {
    const isAbandoned = claim.state === 'pending' && claim.expiresAt.getTime() <= Date.now();
    // Anyone with the claim's id can read what was found.
    const { isOffLimits } = await this.hidden.from(EVERYONE);
    const looks = isAbandoned ? [] : await lookForProof(this.egress, claim, { signal, isOffLimits });
    const checkedAt = new Date();
    const next = statusAfter(claim, looks, checkedAt.getTime(), this.recheckMs);
    const relevant =
      next?.state === 'verified' ? looks.filter(({ method }) => method === next.method) : looks;
    const detail = relevant.map((look) => look.detail).join(' ');

    await this.moderation.locked(async (transaction) => {
      const held = transaction.orm.Claim.where({ id: claim.id, lease: claim.lease });
      if (!(await held.first())) return;
      await notify(transaction, CLAIMS_CHANNEL);
      if (!next) return this.ownership.end(transaction, claim.id, 'claim-lapsed');
      const proof = looks.find(({ result }) => result === 'found');
      const port = proof ? (proof.port ?? null) : claim.port;
      if (next.state !== claim.state || port !== claim.port)
        await this.ownership.grant(transaction, { ...claim, port });
      await held.updateAndCount({ ...next, detail, checkedAt, ...NO_LEASE });
    });
  }
}
