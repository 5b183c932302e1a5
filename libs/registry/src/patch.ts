// What a caller's labels, visibility and deprecation do to a listing.
import { labelList, type Labels, mergeLabels, Problem } from '@app/base';
import type { Session } from '@app/database';
import type { Visibility } from './agent.js';
import type { Listing } from './listing.js';
import { agentIsAlias, agentRemoved } from './removal.js';
import { type Owners, withOwner } from './teams.js';

/** A field that is left out stays as it is. */
export interface AgentPatch {
  labels?: Labels;
  visibility?: Visibility;
  deprecated?: boolean;
  /** The id of a listed agent. */
  replacedBy?: string | null;
}

/** In `labelTeams`, it also stands for the agents that have no team. */
export const EVERY_TEAM = '*';

/** Labels for the agents that a crawl finds. */
export interface LabelGrant {
  labels: readonly string[];
  /** The teams whose agents the caller could label by hand. No other agent gets them. */
  labelTeams: readonly string[];
}

export const NO_LABELS: LabelGrant = { labels: [], labelTeams: [] };

export const mayLabel = (labelTeams: readonly string[], team: string | null): boolean =>
  labelTeams.some((each) => each === EVERY_TEAM || each === team);

export function withLabels(listing: Listing, { labels, labelTeams }: LabelGrant = NO_LABELS): Listing {
  return mayLabel(labelTeams, listing.team)
    ? { ...listing, ownLabels: mergeLabels(listing.ownLabels, labels) }
    : listing;
}

type Successor = Pick<Listing, 'id' | 'team' | 'visibility' | 'review' | 'replacedBy'>;

/** This agent, then those that replace it in turn. */
export async function readSuccessors({ orm }: Session, firstId: string): Promise<Successor[]> {
  const successors: Successor[] = [];
  // This loop ends, because a patch that would make a cycle of successors is refused.
  for (let id: string | null | undefined = firstId; id; id = successors.at(-1)?.replacedBy) {
    const next = await orm.Agent.select('id', 'team', 'visibility', 'review', 'replacedBy').first({ id });
    if (!next) break;
    successors.push(next);
  }
  return successors;
}

/** Whether some who see an agent may not see its successor. */
export const hidesSuccessor = (
  agent: Pick<Listing, 'team' | 'visibility'>,
  successor: Pick<Listing, 'team' | 'visibility'>,
): boolean =>
  successor.visibility === 'team' && (agent.visibility !== 'team' || agent.team !== successor.team);

/** Throws a Problem if the patch does not suit this agent. `successors` are those that start with `replacedBy`. */
export function patched(
  before: Listing,
  patch: AgentPatch,
  owners: Owners,
  successors: Successor[],
): Listing {
  if (before.removal === 'merged') throw agentIsAlias();
  if (before.removal !== null) throw agentRemoved(before.removal);
  const listing = patch.visibility ? withVisibility(before, patch.visibility, owners) : before;
  requireSuitable(successors, listing);

  const { labels, replacedBy = listing.replacedBy } = patch;
  const deprecated = patch.deprecated ?? (listing.deprecated || replacedBy !== null);
  // A caller who sends back the labels that it read does not mean to stop them following their source.
  const ownLabels = labels
    ? labelList(labels).filter(
        (label) => listing.ownLabels.includes(label) || !listing.sourceLabels.includes(label),
      )
    : listing.ownLabels;
  return { ...listing, ownLabels, deprecated, replacedBy: deprecated ? replacedBy : null };
}

function withVisibility(listing: Listing, visibility: Visibility, owners: Owners): Listing {
  if (visibility === 'team' && listing.team === null && listing.visibility !== 'team') {
    throw new Problem({
      status: 422,
      code: 'agent-has-no-team',
      detail: 'This agent has no team, so it cannot be kept to one.',
      fix: "Give a team a prefix of its card's URL first.",
    });
  }
  // An agent that lost its team while hidden gets the one that its URL gives it, once it is revealed.
  return { ...withOwner({ ...listing, visibility }, owners), visibility, visibilityChosen: true };
}

function requireSuitable(successors: Successor[], listing: Listing): void {
  const [next] = successors;
  if (!next) return;
  if (successors.some(({ id }) => id === listing.id))
    throw successorInvalid('An agent cannot replace itself, directly or through others.');
  if (next.review !== 'approved') throw successorInvalid('The successor has not been approved.');
  if (hidesSuccessor(listing, next))
    throw successorInvalid('The successor is hidden from some of those who see this agent.');
}

export function successorInvalid(detail: string): Problem {
  const fix =
    "Give the id of another listed agent that this one's readers can see, or leave `replacedBy` out.";
  return new Problem({ status: 422, code: 'successor-invalid', detail, fix });
}
