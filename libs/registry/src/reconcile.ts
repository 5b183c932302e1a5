import type { CardDiff } from '@app/card';
import type { CheckedDocument, Observation } from '@app/inspect';
import { assessChange, type ChurnAssessment } from './churn.js';
import type { NewEvent } from './events/event.js';
import { changeEvent, eventOf, statusEvent } from './events/new-events.js';
import {
  recordAfterCheck,
  type HealthRecord,
  overdueLoss,
  statusChanged,
  uncheckedRecord,
} from './health-record.js';
import { endpointsOf, labelsOf, type Listing, listingOf, type StoredAgent } from './listing.js';
import { type LabelGrant, withLabels } from './patch.js';
import { isAlias, withNextAliasCheck } from './redirects.js';
import { LASTING_REMOVALS, type Removal } from './removal.js';
import { withReview } from './review.js';
import { nextCheckAt } from './schedule.js';
import { movesIntoTeam, NO_OWNERS, type Owners, withOwner } from './teams.js';

export interface Change {
  entries: StoredAgent[];
  events: NewEvent[];
  /** The card's bytes, for the current version of the last entry. */
  bytes?: Buffer;
  /** The listed agent that the check turned out to be about. */
  agentId?: string;
}

export interface ReconcileContext {
  /** The agent that was checked, if it was known. */
  checked?: StoredAgent;
  /** The agent stored under the URL at which the card was read, or else an alias that may return to it. */
  occupant?: StoredAgent;
  /** The stored cards that the one which was read may replace, by hash. */
  cards?: ReadonlyMap<string, Buffer>;
  owners?: Owners;
  grant?: LabelGrant;
  requiresReview?: boolean;
  /** The id to give a new agent, and the caller who asked for it. */
  newId: string;
  submitter?: string | null;
  intervalMs: number;
  /** From 0 to 1. */
  jitter: number;
}

export const NO_CHANGE: Change = { entries: [], events: [] };

/** Works out what one check does to the registry. */
export function reconcile(observation: Observation, context: ReconcileContext): Change {
  const { checked, occupant } = context;
  const agent = checked ?? occupant;
  if (checked && isAlias(checked) && !isAlias(occupant)) return followAlias(checked, occupant);
  if (agent && isTakenDown(agent)) return NO_CHANGE;
  if (agent?.listing.removal === 'departed' && !observation.document) return NO_CHANGE;
  if (!checked || !occupant || checked === occupant) return update(agent, observation, context);

  // The card has moved to another agent's address. Anyone can redirect there, so that agent keeps its id and history.
  const retired = retire(checked, 'merged', observation.at, occupant.listing.id);
  const entries = retired.entries.map((alias) =>
    withNextAliasCheck(alias, observation.at, context.intervalMs),
  );
  const merged = { ...retired, entries };
  if (occupant.listing.removal === null) return { ...merged, agentId: occupant.listing.id };
  if (isTakenDown(occupant)) return merged;
  const returned = update(occupant, observation, context);
  return {
    ...returned,
    entries: [...merged.entries, ...returned.entries],
    events: [...merged.events, ...returned.events],
  };
}

/** An alias whose card is still elsewhere lists nothing. It only points to the agent that is listed there now. */
function followAlias(alias: StoredAgent, occupant: StoredAgent | undefined): Change {
  if (occupant?.listing.removal !== null) return NO_CHANGE;
  return { entries: [{ ...alias, listing: { ...alias.listing, aliasOf: occupant.listing.id } }], events: [] };
}

/** Takes an agent off the list for good. An alias gives up its address; a deleted agent keeps it, to stay out. */
export function retire(
  entry: StoredAgent,
  removal: Removal,
  at: Date,
  aliasOf: string | null = null,
): Change {
  const key = removal === 'merged' ? null : entry.listing.key;
  const listing = { ...removed(entry.listing, removal, at), key, aliasOf };
  return {
    entries: [{ ...entry, listing, dueAt: null }],
    events: entry.listing.removal === null ? [eventOf('agent.removed', listing)] : [],
  };
}

function update(
  before: StoredAgent | undefined,
  observation: Observation,
  context: ReconcileContext,
): Change {
  const { intervalMs, jitter, cards } = context;
  const { at, document, memory } = observation;
  const read = document ? listingRead(document, at, before?.listing, context) : before?.listing;
  if (!read) return NO_CHANGE;

  const change = before && assess(before, observation, cards);
  const advanced = recordAfterCheck(startingPoint(before, read, observation), observation, intervalMs);
  const healthRecord = { ...advanced, churn: change ? change.churn : advanced.churn };
  const listing = withRemovalState(
    withLabels(before && change ? withChurn(read, before.listing, change) : read, context.grant),
    healthRecord,
    observation,
  );
  const dueAt = nextCheckAt(healthRecord, observation, intervalMs, jitter);
  const after = { listing, healthRecord, memory, dueAt };
  return {
    entries: [after],
    events: eventsOf(before, after, change?.areas),
    bytes: document?.bytes,
    agentId: listing.removal === null ? listing.id : undefined,
  };
}

/** What a card says, with the team and the review that follow from it. */
function listingRead(
  document: CheckedDocument,
  at: Date,
  earlier: Listing | undefined,
  { newId, submitter = null, owners = NO_OWNERS, requiresReview, cards }: ReconcileContext,
): Listing {
  const read = withOwner(listingOf(earlier?.id ?? newId, document, at, earlier), owners);
  const listing = earlier ? clearedIfMovedIntoTeam(read, earlier) : { ...read, submitter };
  return requiresReview ? withReview(listing, earlier, cards) : listing;
}

function clearedIfMovedIntoTeam(read: Listing, earlier: Listing): Listing {
  if (!movesIntoTeam(earlier, read)) return read;
  return { ...read, ownLabels: [], sourceLabels: [], deprecated: false, replacedBy: null };
}

/** How a card's new content differs from the stored one, if it has any. */
function assess(
  { listing, healthRecord }: StoredAgent,
  { document, at }: Observation,
  cards: ReconcileContext['cards'],
): ChurnAssessment | undefined {
  const bytes = cards?.get(listing.cardHash);
  if (!bytes || !document || document.card.hash === listing.cardHash) return undefined;
  return assessChange({ bytes, cardUrl: listing.cardUrl }, document, at, healthRecord.churn);
}

/** An incidental change is stored in place of the current version. */
function withChurn(read: Listing, earlier: Listing, { isIncidental, finding }: ChurnAssessment): Listing {
  const listing = finding ? { ...read, cardFindings: [...read.cardFindings, finding] } : read;
  if (!isIncidental || read.cardUrl !== earlier.cardUrl) return listing;
  return { ...listing, revision: earlier.revision, changedAt: earlier.changedAt };
}

/** Earlier results count only for the endpoints that gave them, and not across a removal. */
function startingPoint(
  before: StoredAgent | undefined,
  read: Listing,
  observation: Observation,
): HealthRecord {
  if (!before) return uncheckedRecord(observation.at);
  const returned = before.listing.removal !== null && cardWasRead(observation);
  const sameEndpoints = endpointsOf(before.listing) === endpointsOf(read);
  return returned || !sameEndpoints
    ? uncheckedRecord(observation.at, before.healthRecord)
    : before.healthRecord;
}

function withRemovalState(listing: Listing, healthRecord: HealthRecord, observation: Observation): Listing {
  if (cardWasRead(observation)) return { ...listing, removedAt: null, removal: null };
  const loss = overdueLoss(healthRecord, observation);
  return loss && listing.removal === null ? removed(listing, loss, observation.at) : listing;
}

function eventsOf(
  before: StoredAgent | undefined,
  { listing, healthRecord }: StoredAgent,
  cardAreas?: CardDiff['areas'],
): NewEvent[] {
  const isListed = listing.removal === null;
  if (before?.listing.removal !== null) return isListed ? [eventOf('agent.listed', listing)] : [];
  if (!isListed) return [eventOf('agent.removed', listing)];

  const events: NewEvent[] = [];
  if (before.listing.key !== listing.key) events.push(eventOf('agent.moved', listing));
  if (contentChanged(before.listing, listing)) events.push(changeEvent(before.listing, listing, cardAreas));
  const onlyInterfacesDiffer = before.healthRecord.health.status === healthRecord.health.status;
  if (statusChanged(before.healthRecord, healthRecord) && !(onlyInterfacesDiffer && events.length > 0)) {
    events.push(statusEvent(listing, before.healthRecord, healthRecord));
  }
  return events;
}

/** The same bytes can read differently: a relative endpoint follows its redirect, and signing keys come and go. */
function contentChanged(before: Listing, after: Listing): boolean {
  if (before.revision !== after.revision || labelsOf(before).join() !== labelsOf(after).join()) return true;
  const isIncidental = before.cardHash !== after.cardHash;
  const shown = ({ cardUrl, profile, trust }: Listing) =>
    JSON.stringify([cardUrl, isIncidental ? profile.interfaces : profile, trust]);
  return before.key === after.key && shown(before) !== shown(after);
}

export function cardWasRead({ document, result, cardLoss }: Observation): boolean {
  return document !== undefined || (result !== undefined && cardLoss === undefined);
}

export function isRemovedForGood({ listing }: StoredAgent): boolean {
  return listing.removal !== null && LASTING_REMOVALS.includes(listing.removal);
}

const isTakenDown = (entry: StoredAgent) => isRemovedForGood(entry) && !isAlias(entry);

function removed(listing: Listing, removal: Removal, at: Date): Listing {
  return { ...listing, removal, removedAt: at };
}
