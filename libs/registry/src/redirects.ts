import { DAY_MS, HOUR_MS } from '@app/base';
import { defineRules, type Profile } from '@app/card';
import { agentKey } from '@app/discovery';
import { type CheckedDocument, type Observation, withFullReadNext } from '@app/inspect';
import type { Listing, StoredAgent } from './listing.js';
import { backOffMs, retryMsOf } from './schedule.js';
import type { TeamList } from './teams.js';

// A permanent redirect is often a passing mistake. These rules keep it from costing an agent its id and history.

/** How long the former address of an alias is watched, and can have its id back. */
export const RETURN_DAYS = 30;
export const DOUBT_MS = HOUR_MS;
const IN_DOUBT = 'card-move-in-doubt';

export const redirectRules = defineRules({
  [IN_DOUBT]: {
    severity: 'advice',
    summary:
      'The card redirects permanently to one with another name and other endpoints. The agent keeps its address until that has lasted an hour.',
    fix: 'If the agent has moved, do nothing. If not, remove the redirect.',
  },
});

export const isAlias = (entry: StoredAgent | undefined): boolean => entry?.listing.removal === 'merged';

/** Whether a card at an alias's former address is that agent's again. The agent that it merged into may move there, though. */
export function mayReturn({ listing }: StoredAgent, checked: StoredAgent | undefined, at: Date): boolean {
  return listing.aliasOf !== checked?.listing.id && sinceRemovalMs(listing, at) < RETURN_DAYS * DAY_MS;
}

/** An alias with its next look at its former address, which reads the card in full. */
export function withNextAliasCheck(alias: StoredAgent, at: Date, intervalMs: number): StoredAgent {
  const waitMs = backOffMs(sinceRemovalMs(alias.listing, at), retryMsOf(intervalMs));
  const memory = withFullReadNext(alias.memory);
  return { ...alias, memory, dueAt: new Date(at.getTime() + waitMs) };
}

const sinceRemovalMs = ({ removedAt }: Listing, at: Date) => at.getTime() - (removedAt ?? at).getTime();

/**
 * Takes a new permanent redirect to what looks like another agent's card for a temporary one. Only for an address that
 * no agent holds: having moved there, the id could not come back.
 */
export function withDoubtfulMoveHeld(observation: Observation, listing: Listing): Observation {
  const { document, at } = observation;
  if (!document || listing.removal !== null || agentKey(document.cardUrl) === listing.key) return observation;
  const isInDoubt = listing.cardFindings.some(({ rule }) => rule === IN_DOUBT)
    ? at.getTime() - listing.changedAt.getTime() < DOUBT_MS
    : looksLikeAnother(listing.profile, document.card.profile);
  if (!isInDoubt) return observation;

  const finding = redirectRules.finding(
    IN_DOUBT,
    '',
    `The card now redirects permanently to ${document.cardUrl}.`,
  );
  return {
    ...observation,
    document: keptAt(listing, { ...document, findings: [...document.findings, finding] }),
  };
}

/** Such an agent stays so when it moves, and would keep the card at its new address out of sight. */
export const isHiddenOrRejected = ({ visibility, review }: Listing): boolean =>
  visibility === 'team' || review === 'rejected';

/** A hidden or rejected agent keeps its own address, or its redirect would keep another team's open card off the list. */
export function withMoveIntoOtherTeamHeld(
  observation: Observation,
  listing: Listing,
  teams: TeamList,
): Observation {
  const { document } = observation;
  if (!document || !isHiddenOrRejected(listing) || listing.removal === 'merged') return observation;
  const owner = teams.ownerOf(document.cardUrl);
  const intrudes =
    owner?.visibility === 'everyone' &&
    owner.name !== listing.team &&
    agentKey(document.cardUrl) !== listing.key;
  return intrudes ? { ...observation, document: keptAt(listing, document) } : observation;
}

/** The card as a temporary redirect would have given it. */
function keptAt({ cardUrl }: Listing, document: CheckedDocument): CheckedDocument {
  return { ...document, cardUrl, servedFrom: document.servedFrom ?? document.cardUrl };
}

function looksLikeAnother(before: Profile, after: Profile): boolean {
  const endpoints = new Set(before.interfaces.map(({ url }) => url));
  return before.name !== after.name && !after.interfaces.some(({ url }) => endpoints.has(url));
}
