import { siteOf } from '@app/base';
import { defineRules, type Finding, type Profile } from '@app/card';
import type { Session } from '@app/database';
import { agentKey, type CardDocument, discoveryRules, urlsReadOf } from '@app/discovery';
import type { Observation } from '@app/inspect';
import { type Blocklist, readBlocklist } from './blocklist.js';
import type { Check } from './check.js';
import { statusEvent } from './events/new-events.js';
import { refusedRecord, statusChanged } from './health-record.js';
import { type Hidden, NOTHING_HIDDEN, readHiddenOn } from './hidden-places.js';
import type { Listing, StoredAgent } from './listing.js';
import {
  dropCharges,
  dropHistory,
  type Quota,
  type QuotaLimits,
  readListedCards,
  readQuota,
  saveCharges,
} from './quota.js';
import { type Change, type ReconcileContext, isRemovedForGood, NO_CHANGE, reconcile } from './reconcile.js';
import { isAlias, withNextAliasCheck } from './redirects.js';
import { TAKEDOWNS } from './removal.js';
import { nextCheckAt } from './schedule.js';
import { hasSecondHandRoom, type ListedCard, secondHandLimit } from './second-hand.js';
import { NO_OWNERS, type Owners, readOwners } from './teams.js';

export const admissionRules = defineRules({
  'agent-stays-removed': {
    severity: 'warning',
    summary: 'The card belongs to an agent that was removed on request.',
    fix: "Ask its owner or this registry's operator to restore the agent.",
  },
  'agent-blocked': {
    severity: 'warning',
    summary: "This registry's operator has blocked the card's host, its domain or the agent.",
    fix: "Ask this registry's operator to lift the block.",
  },
  'quota-exceeded': {
    severity: 'warning',
    summary:
      'The card would take its site, or the whole registry, past what may be listed without a key. Removed agents count for as long as they are stored.',
    fix: "Ask this registry's operator for a key, and submit the card with it.",
  },
});

const hostOf = ({ cardUrl }: CardDocument) => new URL(cardUrl).hostname;

/** Equal bytes are different agents where an endpoint is relative. */
const contentKey = (host: string, hash: string, { interfaces }: Profile) =>
  JSON.stringify([host, hash, interfaces.map(({ url }) => url)]);

type Takedowns = ReadonlyMap<string, Pick<Listing, 'team' | 'removal'>[]>;

/** By content key, the agents that were taken down and that any of these cards may repeat. */
async function readTakedowns({ orm }: Session, documents: readonly CardDocument[]): Promise<Takedowns> {
  if (documents.length === 0) return new Map();
  const agents = await orm.Agent.where(({ removedAt }) => removedAt.isNotNull())
    .where(({ removal }) => removal.in([...TAKEDOWNS]))
    .where(({ host }) => host.in(documents.map(hostOf)))
    .where(({ cardHash }) => cardHash.in(documents.map(({ card }) => card.hash)))
    .select('host', 'cardHash', 'profile', 'team', 'removal')
    .all();
  return Map.groupBy(agents, ({ host, cardHash, profile }) => contentKey(host, cardHash, profile as Profile));
}

/** The cards that may come under the quota at an address which no agent holds. */
function arrivalsOf(checks: readonly Check[], known: readonly Listing[], quota: Quota): CardDocument[] {
  const held = new Set(known.map(({ key }) => key));
  return checks
    .filter(({ unkeyed, subject }) => unkeyed || (subject && quota.covers(subject.id)))
    .flatMap(({ observation }) => observation.document ?? [])
    .filter(({ cardUrl }) => !held.has(agentKey(cardUrl)));
}

/** What one transaction's checks must get past to be listed: blocks, hidden cards, takedowns and the quota. It also knows whose their cards are. */
export class Admission {
  private readonly charged = new Set<string>();
  private readonly released = new Set<string>();
  private readonly trimmed = new Set<string>();

  private constructor(
    private readonly blocks: Blocklist,
    private readonly hidden: Hidden,
    private readonly takedowns: Takedowns,
    private readonly quota: Quota,
    private listedCards: readonly ListedCard[],
    readonly owners: Owners,
  ) {}

  /** `known` are the agents that the checks may turn out to be about. Needs the listings lock. */
  static async read(
    transaction: Session,
    checks: readonly Check[],
    known: readonly Listing[],
    limits: QuotaLimits,
  ): Promise<Admission> {
    const documents = checks.flatMap(({ observation }) => observation.document ?? []);
    const hosts = documents.map(hostOf);
    const urls = [...documents.flatMap(urlsReadOf), ...known.map(({ cardUrl }) => cardUrl)];
    const blocks = await readBlocklist(transaction, urls);
    const quota = await readQuota(transaction, limits, {
      ids: hosts.length === 0 ? [] : known.map(({ id }) => id),
      sites: hosts.map(siteOf),
      unkeyed: checks.some(({ unkeyed }) => unkeyed),
    });
    const arrivals = arrivalsOf(checks, known, quota);
    const listedCards = await readListedCards(
      transaction,
      arrivals.map(hostOf).map(siteOf),
      arrivals.map(({ card }) => card.hash),
    );
    const owners = hosts.length === 0 ? NO_OWNERS : await readOwners(transaction, hosts);
    const takedowns = await readTakedowns(transaction, documents);
    const servingHosts = documents.flatMap(urlsReadOf).map((url) => new URL(url).hostname);
    const hidden =
      hosts.length === 0 ? NOTHING_HIDDEN : await readHiddenOn(transaction, servingHosts, owners.teams);
    return new Admission(blocks, hidden, takedowns, quota, listedCards, owners);
  }

  isBlocked({ cardUrl }: Listing): boolean {
    return this.blocks.covers(cardUrl);
  }

  blockOn(document: CardDocument): Finding | undefined {
    return urlsReadOf(document).some((url) => this.blocks.covers(url)) ? blocked() : undefined;
  }

  /** An open agent that is still listed at a hidden card's place is left alone, but an alias or a removed one may not return there. */
  borrowsHidden(document: CardDocument, listing?: Listing): boolean {
    const keepsPlace = listing?.removal === null || listing?.visibility === 'team';
    return this.hidden.isBorrowed(document, keepsPlace ? listing.cardUrl : undefined);
  }

  /**
   * Many servers give one card under any number of URLs, so anyone could list it again by respelling its own.
   * A team's card is not kept out by a copy that an owner or another team removed.
   */
  repeatsTakedown(document: CardDocument): boolean {
    const repeated =
      this.takedowns.get(contentKey(hostOf(document), document.card.hash, document.card.profile)) ?? [];
    return repeated.some(({ team, removal }) => {
      const owner = this.owners.teams.ownerOf(document.cardUrl);
      return removal !== 'deleted-by-owner' || !owner || owner.name === team;
    });
  }

  /** Takes room for the card that a check has read, or gives the finding that says there is none. */
  charge(check: Check, cardBytes: number, listing: Listing, earlier?: Listing): Finding | undefined {
    const { id, site } = listing;
    if (earlier ? !this.quota.covers(id) : !check.unkeyed) return undefined;
    const isScheduled = check.subject !== undefined && 'lease' in check.subject;
    if (!isScheduled && !check.unkeyed) {
      this.quota.release(id);
      this.released.add(id);
      return undefined;
    }

    const card = { ...listing, charged: true };
    const others = this.listedCards.filter((other) => other.id !== id);
    const limit = secondHandLimit(this.quota.limits.site.agents);
    const neighbours = others.filter((other) => other.site === site);
    if (listing.key !== earlier?.key && !hasSecondHandRoom(neighbours, card, limit))
      return noRoom(
        `${limit} cards for ${site} that copy one of its others or come through an open redirect`,
      );

    const isNewVersion = listing.revision !== earlier?.revision;
    const room = this.quota.take({ id, site, cardBytes, isNewVersion });
    if ('exceeds' in room) return noRoom(room.exceeds);
    this.listedCards = [...others, card];
    this.charged.add(id);
    if (room.dropsHistory) this.trimmed.add(id);
    return undefined;
  }

  /** To be called once the versions are stored. */
  async save(transaction: Session): Promise<void> {
    await dropHistory(transaction, [...this.trimmed]);
    await saveCharges(transaction, [...this.charged]);
    await dropCharges(transaction, [...this.released]);
  }
}

function noRoom(limit: string): Finding {
  const message = `Without a key, this registry lists at most ${limit}, and has no room for this card.`;
  return admissionRules.finding('quota-exceeded', '', message);
}

function blocked(): Finding {
  return admissionRules.finding('agent-blocked', '', "This registry's operator has blocked this card.");
}

interface AdmittedChange extends Change {
  /** Why the card that was read is not stored. */
  refusal?: Finding;
}

const staysRemoved = () =>
  admissionRules.finding('agent-stays-removed', '', 'This agent was removed on request.');

const borrowed = () =>
  discoveryRules.finding(
    'card-team-only',
    '',
    'This is a card that a team keeps to itself, so it is listed only at its own address.',
  );

/** What one check does to the registry, unless its card is refused. */
export function admit(check: Check, context: ReconcileContext, admission: Admission): AdmittedChange {
  const decision = decide(check, context, admission);
  const { checked, intervalMs } = context;
  if (!checked || !isAlias(checked)) return decision;
  // Whatever keeps an alias from returning, it needs a time for its next check.
  const [own = checked, ...others] = decision.entries;
  const next = isAlias(own) ? withNextAliasCheck(own, check.observation.at, intervalMs) : own;
  return { ...decision, entries: [next, ...others] };
}

function decide(check: Check, context: ReconcileContext, admission: Admission): AdmittedChange {
  const { observation } = check;
  const { document } = observation;
  const agent = context.checked ?? context.occupant;
  if (agent && admission.isBlocked(agent.listing)) return { ...NO_CHANGE, refusal: blocked() };
  if (!document) return reconcile(observation, context);

  const refuse = (refusal: Finding) => ({
    ...markRefused(agent, refusal, observation, context),
    refusal,
  });
  const block = admission.blockOn(document);
  if (block) return refuse(block);
  if (admission.borrowsHidden(document, agent?.listing)) return refuse(borrowed());
  // An alias gave up its address, so a card there is as new to the host as any other.
  const isHeld = context.occupant && !isAlias(context.occupant);
  const isNewToHost = !isHeld && (isAlias(agent) || agent?.listing.host !== hostOf(document));
  if (isNewToHost && admission.repeatsTakedown(document)) return refuse(staysRemoved());

  const change = reconcile(observation, { ...context, owners: admission.owners });
  if (change.agentId === undefined) return { ...change, refusal: staysRemoved() };
  const listing = change.entries.at(-1)?.listing;
  const earlier = (context.occupant ?? agent)?.listing;
  const excess = listing && change.bytes && admission.charge(check, change.bytes.length, listing, earlier);
  return excess ? refuse(excess) : change;
}

/**
 * The stored card is no longer the published one, so the agent stops counting as working. It keeps the
 * memory of the stored card, which makes each later check read the new one and ask again.
 */
function markRefused(
  before: StoredAgent | undefined,
  refusal: Finding,
  observation: Observation,
  { intervalMs, jitter }: ReconcileContext,
): Change {
  if (!before || isRemovedForGood(before)) return NO_CHANGE;
  const { listing } = before;
  const healthRecord = refusedRecord(before.healthRecord, refusal, observation.at);
  const memory = { ...before.memory, copy: { ...before.memory.copy, cache: undefined } };
  const isListed = listing.removal === null;
  return {
    entries: [
      { listing, healthRecord, memory, dueAt: nextCheckAt(healthRecord, observation, intervalMs, jitter) },
    ],
    events:
      isListed && statusChanged(before.healthRecord, healthRecord)
        ? [statusEvent(listing, before.healthRecord, healthRecord)]
        : [],
    agentId: isListed ? listing.id : undefined,
  };
}
