import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { NIL, validate as isUuid } from 'uuid';
import { z } from 'zod';
import { DAY_MS, notFound, type OwnedHost, Problem } from '@app/base';
import { announce, Database, Notifications, type Row, type Session, sql } from '@app/database';
import { Queues } from '@app/queue';
import { AgentReader, HiddenPlaces, Moderation, type Viewer } from '@app/registry';
import { recordDone } from '../audit-log.js';
import type { Caller } from '../caller.js';
import { digestOf, Keyring, newSecret } from '../keys.js';
import { type ClaimedHost, fileUrlOf, parseClaimedHost, PROOF_METHODS, recordNameOf } from './proof.js';

export const CLAIMS_TABLE = 'claim';
/** Notified whenever a proof has been looked for. */
export const CLAIMS_CHANNEL = 'rollcall_claims';
/** How long a new claim waits before its proof is first looked for. */
export const FIRST_LOOK_MS = 10_000;

const EXAMPLE = {
  id: '6f1c0a9e-3b57-4d0e-8a42-91c7d5e2b038',
  host: 'acme.example',
  port: null,
  state: 'pending',
  proof: {
    token: 'rollcall-proof=…',
    dnsName: '_rollcall-claim.acme.example',
    fileUrl: 'https://acme.example/.well-known/rollcall-claim.txt',
  },
  method: null,
  detail: null,
  createdAt: '2027-01-02T09:00:00.000Z',
  checkedAt: null,
  nextCheckAt: '2027-01-02T09:00:10.000Z',
  verifiedAt: null,
  expiresAt: '2027-01-05T09:00:00.000Z',
};

export const claimSchema = z
  .object({
    id: z.string(),
    host: z.string(),
    port: z
      .int()
      .nullable()
      .describe('The one port that it covers, if its proof is a file inside the allowed networks.'),
    state: z.enum(['pending', 'verified']),
    proof: z.object({
      token: z.string().describe('Publish this in either place, and leave it there.'),
      dnsName: z.string().nullable().describe('The name for a TXT record; null for an IP address.'),
      fileUrl: z
        .string()
        .describe(
          'A text file with the token on a line of its own. Inside the allowed networks, http is tried if https gets no answer.',
        ),
    }),
    method: z.enum(PROOF_METHODS).nullable().describe('Where the proof was last seen.'),
    detail: z.string().nullable().describe('What the last look for the proof found.'),
    createdAt: z.iso.datetime(),
    checkedAt: z.iso.datetime().nullable(),
    nextCheckAt: z.iso.datetime().describe('When the proof is next looked for, unasked.'),
    verifiedAt: z.iso.datetime().nullable(),
    expiresAt: z.iso.datetime().describe('When the claim ends, unless its proof is seen before.'),
  })
  .meta({ id: 'Claim', examples: [EXAMPLE] });

export const newClaimSchema = claimSchema
  .extend({
    key: z.string().describe("The owner's key, shown only this once. It works once the claim is verified."),
  })
  .meta({ id: 'NewClaim', examples: [{ ...EXAMPLE, key: 'rollcall_owner_…' }] });

export type Claim = z.infer<typeof claimSchema>;

function toClaim(row: Row<'Claim'>): Claim {
  return {
    id: row.id,
    host: row.host,
    port: row.port,
    state: row.state,
    proof: { token: row.token, dnsName: recordNameOf(row.host), fileUrl: fileUrlOf(row.origin) },
    method: row.method,
    detail: row.detail,
    createdAt: row.createdAt.toISOString(),
    checkedAt: row.checkedAt?.toISOString() ?? null,
    nextCheckAt: (row.dueAt ?? row.expiresAt).toISOString(),
    verifiedAt: row.verifiedAt?.toISOString() ?? null,
    expiresAt: row.expiresAt.toISOString(),
  };
}

interface HostClaim {
  id: string;
  host: string;
}

/**
 * Changes who owns a host, within `Moderation.locked`. A claim that ends is deleted, and with it
 * everything that refers to it, so no right can outlast it.
 */
@Injectable()
export class Ownership {
  constructor(private readonly moderation: Moderation) {}

  /** Verifies a claim on a host or on one of its ports, and ends the older claims on any part of that. */
  async grant(transaction: Session, { id, host, port }: HostClaim & OwnedHost): Promise<void> {
    const { Claim } = transaction.orm;
    const covered = Claim.where({ host, state: 'verified', ...(port !== null && { port }) });
    for (const older of await covered.where((claim) => claim.id.neq(id)).deleteAll())
      await note(transaction, older, 'claim-superseded');
    await Claim.where({ id }).updateAndCount({
      state: 'verified',
      port,
      verifiedAt: new Date(),
      client: null,
    });
    await note(transaction, { id, host }, 'claim-verified');
    await this.moderation.applyOwners(transaction, [host]);
  }

  async end(transaction: Session, id: string, action: 'claim-lapsed' | 'claim-ended'): Promise<void> {
    const [claim] = await transaction.orm.Claim.where({ id }).deleteAll();
    if (claim?.state !== 'verified') return;
    await note(transaction, claim, action);
    await this.moderation.applyOwners(transaction, [claim.host]);
  }
}

async function note(transaction: Session, { id, host }: HostClaim, action: string): Promise<void> {
  await recordDone(transaction, { kind: 'owner', id, host }, action, {});
  await announce(transaction, 'rollcall_keys');
}

export const PENDING_MS = 3 * DAY_MS;
export const MAX_PENDING_PER_CLIENT = 100;
export const MAX_PENDING = 100_000;

type ClaimFilter = Partial<Pick<Claim, 'id' | 'host'>>;

/** Opens, reads and ends claims. Workers look for their proofs. */
@Injectable()
export class Claims {
  constructor(
    private readonly database: Database,
    private readonly notifications: Notifications,
    private readonly queues: Queues,
    private readonly moderation: Moderation,
    private readonly ownership: Ownership,
    private readonly keyring: Keyring,
    private readonly hidden: HiddenPlaces,
    private readonly agents: AgentReader,
  ) {}

  /** The key is handed out now, to the claimant alone, so whoever reads the published token gains nothing. */
  async open(typed: string, { isTrusted, client, reach, viewer }: Caller): Promise<Claim & { key: string }> {
    const claimed = await this.locate(typed, viewer);
    (await this.hidden.from(viewer)).requireAllowed(fileUrlOf(claimed.origin));
    if (!isTrusted) await this.requireRoom(client);
    const key = newSecret('rollcall_owner_');
    const createdAt = new Date();
    const expiresAt = new Date(createdAt.getTime() + PENDING_MS);
    const row = await this.database.orm.Claim.create({
      ...claimed,
      id: randomUUID(),
      token: newSecret('rollcall-proof='),
      digest: digestOf(key),
      state: 'pending',
      reach,
      client: isTrusted ? null : client,
      createdAt,
      expiresAt,
      dueAt: new Date(createdAt.getTime() + FIRST_LOOK_MS),
    });
    return { ...toClaim(row), key };
  }

  async get(id: string): Promise<Claim> {
    const row = isUuid(id) ? await this.database.orm.Claim.first({ id }) : null;
    if (row) return toClaim(row);
    throw notFound(
      'claim',
      'Claim the host again.',
      'A claim ends when its proof is not found in time, or a newer one is verified.',
    );
  }

  async page(afterId: string | undefined, limit: number, filter: ClaimFilter): Promise<Claim[]> {
    const rows = await this.database.orm.Claim.where(filter)
      .where(({ id }) => id.gt(afterId ?? NIL))
      .orderBy(({ id }) => id.asc())
      .limit(limit)
      .all();
    return rows.map(toClaim);
  }

  async count(filter: ClaimFilter): Promise<number> {
    return (await this.database.orm.Claim.where(filter).aggregate((all) => ({ total: all.count() }))).total;
  }

  /** Has the proof looked for now. Gives the claim once that is done, or as it stands after `waitMs`. */
  async verify(id: string, waitMs: number): Promise<Claim> {
    const { checkedAt } = await this.get(id);
    await this.database.execute(sql`UPDATE claim SET due_at = least(due_at, now()) WHERE id = ${id}`);
    void this.queues.wake(CLAIMS_TABLE);
    const isChecked = (claim: Claim) => claim.checkedAt !== checkedAt;
    const claim = await this.notifications.until(CLAIMS_CHANNEL, waitMs, () => this.get(id), isChecked);
    await this.keyring.refresh();
    return claim;
  }

  async end(id: string): Promise<void> {
    await this.moderation.locked((transaction) => this.ownership.end(transaction, id, 'claim-ended'));
    await this.keyring.refresh();
  }

  /** With no scheme typed, the proof is expected over https, unless the host is inside and serves its cards only over http. */
  private async locate(typed: string, viewer: Viewer): Promise<ClaimedHost> {
    const { host, origin } = parseClaimedHost(typed);
    if (typed.includes('://')) return { host, origin };
    const origins = [origin, parseClaimedHost(`http://${typed.trim()}`).origin];
    return { host, origin: (await this.agents.firstInsideOrigin(host, origins, viewer)) ?? origin };
  }

  private async requireRoom(client: string): Promise<void> {
    const [room] = await this.database.query<{ isFull: boolean }>(sql`
      SELECT count(*) FILTER (WHERE client = ${client}) >= ${MAX_PENDING_PER_CLIENT} OR count(*) >= ${MAX_PENDING} AS "isFull"
      FROM claim WHERE client IS NOT NULL`);
    if (!room?.isFull) return;
    throw new Problem({
      status: 429,
      code: 'too-many-claims',
      detail: `Without a key, at most ${MAX_PENDING_PER_CLIENT} claims may be pending for one client, and ${MAX_PENDING} in all.`,
      fix: "Verify the claims that you have, or ask this registry's operator for a key.",
      retryAfterSeconds: 3600,
    });
  }
}
