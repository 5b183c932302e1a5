import { Injectable } from '@nestjs/common';
import type { Session } from '@app/database';
import { Moderation } from '@app/registry';
import { recordDone } from '../audit/audit-log.js';
import { announce } from '../mirror.js';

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

  /** Makes a pending claim the host's one verified claim. */
  async grant(transaction: Session, { id, host }: HostClaim): Promise<void> {
    const { Claim } = transaction.orm;
    const [older] = await Claim.where({ host, state: 'verified' }).deleteAll();
    if (older) await note(transaction, older, 'claim-superseded');
    await Claim.where({ id }).updateAndCount({ state: 'verified', verifiedAt: new Date(), client: null });
    await note(transaction, { id, host }, 'claim-verified');
    await this.moderation.markOwner(transaction, host, true);
  }

  async end(transaction: Session, id: string, action: 'claim-lapsed' | 'claim-ended'): Promise<void> {
    const [claim] = await transaction.orm.Claim.where({ id }).deleteAll();
    if (claim?.state !== 'verified') return;
    await note(transaction, claim, action);
    await this.moderation.markOwner(transaction, claim.host, false);
  }
}

async function note(transaction: Session, { id, host }: HostClaim, action: string): Promise<void> {
  await recordDone(transaction, { kind: 'owner', id, host }, action, {});
  await announce(transaction, 'rollcall_keys');
}
