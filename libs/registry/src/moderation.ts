import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { HOUR_MS, MINUTE_MS } from '@app/base';
import { Settings } from '@app/config';
import { Database, escapeLike, join, lock, or, type Session, sql } from '@app/database';
import { isPushed, pushedUrl } from '@app/discovery';
import { withFullReadNext } from '@app/inspect';
import { Chore, OnEveryWorker } from '@app/queue';
import { ALL_SEEING, EVERYONE, sees, type Viewer } from './audience.js';
import { type BlockSubject, readBlocklist } from './blocklist.js';
import { ChangeSet, lockAgents } from './change-set.js';
import { dropNamesFromEvents } from './events/event-store.js';
import { changeEvent, eventOf } from './events/new-events.js';
import { uncheckedRecord } from './health-record.js';
import type { Listing, StoredAgent } from './listing.js';
import { dropHistory } from './quota.js';
import { type AgentPatch, hidesSuccessor, patched, readSuccessors } from './patch.js';
import { type Change, isRemovedForGood, NO_CHANGE, retire } from './reconcile.js';
import { RETURN_DAYS } from './redirects.js';
import {
  agentIsAlias,
  agentNotFound,
  agentRemoved,
  type Deletion,
  LASTING_REMOVALS,
  notRestorable,
  type Removal,
} from './removal.js';
import { approved, rejected, released } from './review.js';
import { readOwners, withOwner } from './teams.js';

/** A recrawl would take any of these, once forgotten, for a new agent. */
const NEVER_FORGOTTEN = [...LASTING_REMOVALS, 'departed'];

const AGENTS_AT_ONCE = 500;

/** The changes to listings that an operator or an owner makes, as opposed to those that a check finds. */
@Injectable()
export class Moderation {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {}

  /**
   * The agent with exactly this id, listed or not. An alias is not followed: its publisher chose where it points, and
   * could turn a takedown on anyone's agent.
   */
  async locate(
    id: string,
    viewer: Viewer,
  ): Promise<Pick<Listing, 'id' | 'host' | 'cardUrl' | 'team' | 'visibility'>> {
    const agent = isUuid(id)
      ? await this.database.orm.Agent.select('id', 'host', 'cardUrl', 'team', 'visibility', 'audience').first(
          { id },
        )
      : null;
    if (!agent || !sees(viewer, agent.audience)) throw agentNotFound();
    return agent;
  }

  /** Removes an agent so that no later crawl lists it again. */
  remove(id: string, deletion: Deletion): Promise<void> {
    return this.locked((transaction) =>
      amend(transaction, [id], (entry) => remove(entry, deletion, new Date())),
    );
  }

  /** Removes agents that have left an authoritative source, and stops the checks that would bring them back. */
  async removeDeparted(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await this.locked((transaction) => amend(transaction, ids, (entry) => depart(entry, new Date())));
  }

  /** Undoes one of these kinds of deletion. An agent that is listed stays as it is. */
  async restore(id: string, undoable: readonly Removal[]): Promise<void> {
    const { cardUrl } = await this.locate(id, ALL_SEEING);
    await this.locked(async (transaction) => {
      const isBlocked = (await readBlocklist(transaction, [cardUrl])).covers(cardUrl);
      await amend(transaction, [id], (entry) => {
        if (entry.listing.removal === 'merged') throw agentIsAlias();
        const removal = isBlocked ? 'blocked' : entry.listing.removal;
        if (removal === null) return NO_CHANGE;
        if (!undoable.includes(removal)) throw notRestorable(removal);
        return reinstate(entry, new Date());
      });
    });
  }

  /** Removes the agent of a pushed card that has been deleted. Pushing it again lists it again. */
  withdraw(cardUrl: string): Promise<void> {
    return this.locked(async (transaction) => {
      const ids = await idsUnder(transaction, { kind: 'agent', value: cardUrl });
      await amend(transaction, ids, withdraw);
    });
  }

  /**
   * Drops a deleted team's pushed agents that not everyone could see. Their address is its name, so the next team
   * of that name would get them. Only within `locked`.
   */
  async forgetPushed(transaction: Session, team: string): Promise<void> {
    const { hostname } = new URL(pushedUrl(team, ''));
    const agents = await transaction.orm.Agent.where({ host: hostname })
      .select('id', 'cardUrl', 'audience')
      .all();
    const ids = agents
      .filter(({ cardUrl, audience }) => isPushed(cardUrl) && !sees(EVERYONE, audience))
      .map(({ id }) => id);
    await amend(transaction, ids, withdraw);
    await transaction.orm.Agent.where(({ id }) => id.in(ids)).deleteAndCount();
  }

  approve(id: string, tag?: string): Promise<void> {
    return this.review([id], (listing) => approved(listing, tag));
  }

  reject(id: string, reason: string): Promise<void> {
    return this.review([id], (listing) => rejected(listing, reason));
  }

  /** Lists what was waiting when review was turned off. It repeats, for what a worker with the old setting adds. */
  @OnEveryWorker({ everyMs: 10 * MINUTE_MS })
  async releasePending(): Promise<void> {
    if (this.settings.review === 'required') return;
    const pending = await this.database.orm.Agent.where({ review: 'pending' }).select('id').all();
    if (pending.length > 0)
      await this.review(
        pending.map(({ id }) => id),
        released,
      );
  }

  /** Drops every version of the card but the current one, and says how many went. */
  purgeVersions(id: string): Promise<number> {
    return this.locked(async (transaction) => {
      await dropNamesFromEvents(transaction, id);
      return dropHistory(transaction, [id]);
    });
  }

  /** Runs work that changes blocks or ownership, while no check is being listed. */
  locked<Result>(work: (transaction: Session) => Promise<Result>): Promise<Result> {
    return this.database.transaction(async (transaction) => {
      await lock(transaction, 'listings');
      return work(transaction);
    });
  }

  /** Brings the agents that a block names in line with the blocks now stored. Only within `locked`. */
  async applyBlocks(transaction: Session, subject: BlockSubject): Promise<void> {
    const ids = await idsUnder(transaction, subject);
    const blocks = await readBlocklist(transaction);
    const at = new Date();
    await amend(transaction, ids, (entry) =>
      blocks.covers(entry.listing.cardUrl) ? block(entry, at) : unblock(entry, at),
    );
  }

  /** Brings the agents on these hosts in line with the teams and claims now stored. Only within `locked`. */
  async applyOwners(transaction: Session, hosts: string[], handedOver?: readonly string[]): Promise<void> {
    const owners = await readOwners(transaction, hosts);
    for (const host of new Set(hosts)) {
      const ids = await idsUnder(transaction, { kind: 'host', value: host });
      await revise(transaction, ids, (listing) => withOwner(listing, owners, handedOver));
    }
    await dropHiddenSuccessors(transaction);
  }

  /** Stores what a caller says of an agent. */
  async annotate(id: string, patch: AgentPatch): Promise<void> {
    const { host } = await this.locate(id, ALL_SEEING);
    await this.locked(async (transaction) => {
      const owners = await readOwners(transaction, [host]);
      const successors = patch.replacedBy ? await readSuccessors(transaction, patch.replacedBy) : [];
      await revise(transaction, [id], (listing) => patched(listing, patch, owners, successors));
      if (patch.visibility) await dropHiddenSuccessors(transaction);
    });
  }

  /** Replaces the labels that these agents have from sources. */
  async setSourceLabels(byId: ReadonlyMap<string, string[]>): Promise<void> {
    await this.locked((transaction) =>
      revise(transaction, [...byId.keys()], (listing) => ({
        ...listing,
        sourceLabels: byId.get(listing.id)!,
      })),
    );
  }

  /**
   * Drops agents whose card has not come back within thirty days of their removal, and their aliases. Stops watching old aliases.
   * A rejected agent is kept, or its card would come back as a new one.
   */
  @Chore({ name: 'forget-removed', everyMs: HOUR_MS })
  async forgetRemoved(): Promise<void> {
    await this.locked(async (transaction) => {
      await transaction.execute(sql`
        WITH expired AS (
          SELECT id FROM agent WHERE removed_at < now() - make_interval(days => ${RETURN_DAYS}) AND removal NOT IN (${join(NEVER_FORGOTTEN)})
            AND review <> 'rejected'
        )
        DELETE FROM agent WHERE id IN (SELECT id FROM expired UNION SELECT a.id FROM agent a JOIN expired e ON a.alias_of = e.id)`);
      await transaction.execute(sql`
        UPDATE check_state SET due_at = NULL WHERE due_at IS NOT NULL AND id IN (
          SELECT id FROM agent WHERE alias_of IS NOT NULL AND removed_at < now() - make_interval(days => ${RETURN_DAYS}::int))`);
    });
  }

  private review(ids: string[], decide: (listing: Listing) => Listing): Promise<void> {
    return this.locked((transaction) => revise(transaction, ids, decide));
  }
}

async function idsUnder({ orm }: Session, { kind, value }: BlockSubject): Promise<string[]> {
  const agents = await orm.Agent.where(({ key, host }) => {
    if (kind === 'agent') return key.eq(value);
    const below = `%.${escapeLike(value)}`;
    return kind === 'host' ? host.eq(value) : or(host.eq(value), host.like(below));
  })
    .select('id')
    .orderBy(({ id }) => id.asc())
    .all();
  return agents.map(({ id }) => id);
}

async function amend(
  transaction: Session,
  ids: string[],
  change: (entry: StoredAgent) => Change,
): Promise<void> {
  for (let start = 0; start < ids.length; start += AGENTS_AT_ONCE) {
    const entries = await lockAgents(transaction, ids.slice(start, start + AGENTS_AT_ONCE), []);
    const changes = new ChangeSet(entries);
    for (const entry of entries) changes.apply(change(entry));
    await changes.save(transaction);
  }
}

/** For a change to the listing alone, which may leave it as it is. */
function revise(transaction: Session, ids: string[], decide: (listing: Listing) => Listing): Promise<void> {
  return amend(transaction, ids, (entry) => {
    const listing = decide(entry.listing);
    if (isDeepStrictEqual(listing, entry.listing)) return NO_CHANGE;
    const events = listing.removal === null ? [changeEvent(entry.listing, listing)] : [];
    return { entries: [{ ...entry, listing }], events };
  });
}

/** An agent does not name a successor that is hidden from some of its readers. It stays deprecated. */
async function dropHiddenSuccessors(transaction: Session): Promise<void> {
  const agents = transaction.orm.Agent.select('id', 'team', 'visibility', 'replacedBy');
  const replaced = await agents.where(({ replacedBy }) => replacedBy.isNotNull()).all();
  const successors = await agents
    .where(({ id }) => id.in(replaced.map(({ replacedBy }) => replacedBy!)))
    .all();
  const byId = new Map(successors.map((successor) => [successor.id, successor]));
  const ids = replaced
    .filter((agent) => hidesSuccessor(agent, byId.get(agent.replacedBy!) ?? agent))
    .map(({ id }) => id);
  await revise(transaction, ids, (listing) => ({ ...listing, replacedBy: null }));
}

/** Lists a removed agent again. Its status waits for a check, which is due at once and reads the card in full. */
function reinstate(entry: StoredAgent, at: Date): Change {
  const listing = { ...entry.listing, removal: null, removedAt: null };
  const memory = withFullReadNext(entry.memory);
  return {
    entries: [{ listing, healthRecord: uncheckedRecord(at, entry.healthRecord), memory, dueAt: at }],
    events: [eventOf('agent.listed', listing)],
  };
}

/** Also applies to an agent that was removed for another reason, since that one could come back. An owner cannot replace the operator's deletion. */
function remove(entry: StoredAgent, deletion: Deletion, at: Date): Change {
  const { removal } = entry.listing;
  if (removal === 'merged') throw agentIsAlias();
  if (removal === deletion || removal === 'deleted') throw agentRemoved(removal);
  return retire(entry, deletion, at);
}

function withdraw(entry: StoredAgent): Change {
  return entry.listing.removal === null ? retire(entry, 'withdrawn', new Date()) : NO_CHANGE;
}

/** A blocked agent is marked as departed too, so that lifting the block does not list it. The block itself still applies. */
function depart(entry: StoredAgent, at: Date): Change {
  const staysAsItIs = isRemovedForGood(entry) && entry.listing.removal !== 'blocked';
  return staysAsItIs ? NO_CHANGE : retire(entry, 'departed', at);
}

/** Stops an agent's checks. One that is already removed keeps its reason, so lifting the block will not list it. */
function block(entry: StoredAgent, at: Date): Change {
  if (entry.listing.removal === null) return retire(entry, 'blocked', at);
  return { entries: [{ ...entry, dueAt: null }], events: [] };
}

function unblock(entry: StoredAgent, at: Date): Change {
  if (entry.listing.removal === 'blocked') return reinstate(entry, at);
  const isChecked = !isRemovedForGood(entry) && entry.listing.removal !== 'departed';
  return isChecked ? { entries: [{ ...entry, dueAt: at }], events: [] } : NO_CHANGE;
}
