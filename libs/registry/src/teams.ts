import { isOnHost, type OwnedHost } from '@app/base';
import { prefixesOf } from '@app/config';
import { raw, type Session, sql, type Sql } from '@app/database';
import { teamOfPushed } from '@app/discovery';
import type { Visibility } from './agent.js';
import { nameOfTeam, type Viewer } from './audience.js';
import type { Listing } from './listing.js';

export interface Team {
  name: string;
  /** Whoever the identity provider puts in one of these is a member. */
  groups: readonly string[];
  /** In normal form. No two teams share one. */
  prefixes: readonly string[];
  /** Its agents' default. */
  visibility: Visibility;
}

/** Every team, as it was at one moment. */
export class TeamList {
  private readonly byPrefix: ReadonlyMap<string, Team>;

  constructor(readonly all: readonly Team[] = []) {
    this.byPrefix = new Map(all.flatMap((team) => team.prefixes.map((prefix) => [prefix, team])));
  }

  named(name: string): Team | undefined {
    return this.all.find((team) => team.name === name);
  }

  /** The longest of the teams' prefixes that this URL is under. */
  prefixOf(url: string): string | undefined {
    return this.byPrefix.size === 0 ? undefined : prefixesOf(url).find((prefix) => this.byPrefix.has(prefix));
  }

  ownerOf(url: string): Team | undefined {
    const pusher = teamOfPushed(url);
    return pusher ? this.named(pusher) : this.byPrefix.get(this.prefixOf(url) ?? '');
  }

  /** The names of the team that a URL belongs to, and of those with a prefix under it. */
  ownersAround(url: string): string[] {
    const [own = ''] = prefixesOf(url);
    const isAround = (team: Team) =>
      team === this.ownerOf(url) || team.prefixes.some((prefix) => prefixesOf(prefix).includes(own));
    return this.all.filter(isAround).map(({ name }) => name);
  }

  /** The names of the teams that have any of these groups. */
  teamsOf(groups: readonly string[]): string[] {
    return this.all
      .filter((team) => team.groups.some((group) => groups.includes(group)))
      .map(({ name }) => name);
  }
}

export async function readTeams({ orm }: Session): Promise<TeamList> {
  return new TeamList(await orm.Team.orderBy(({ name }) => name.asc()).all());
}

/** Picks the webhooks or test messages of one claim, or of some teams. With neither, it picks all. */
export interface OwnerFilter {
  claimId?: string;
  teams?: readonly string[];
  /** Leaves out the webhooks that are told of something which this viewer may not see. */
  viewer?: Viewer;
}

/** Whose the agents on some hosts are. */
export interface Owners {
  teams: TeamList;
  claims: readonly OwnedHost[];
}

export const NO_OWNERS: Owners = { teams: new TeamList(), claims: [] };

export async function readOwners(session: Session, hosts: string[]): Promise<Owners> {
  const claims = session.orm.Claim.where({ state: 'verified' }).where(({ host }) => host.in(hosts));
  return { teams: await readTeams(session), claims: await claims.select('host', 'port').all() };
}

/** Whether the owner of its host looks after an agent. A hidden one that has lost its team is the admins' alone. */
export const isLeftToHost = ({ team, visibility }: Pick<Listing, 'team' | 'visibility'>): boolean =>
  team === null && visibility === 'everyone';

/** In SQL: whether an agent of the claim's host has its `card_url` on a port that the claim covers. */
export function isOnPort({ host, port }: OwnedHost): Sql {
  if (port === null) return sql`true`;
  const roots = ['http', 'https'].map((scheme) => new URL(`${scheme}://${host}:${port}`).href);
  return sql`(card_url ^@ ANY(${roots}::text[]))`;
}

/** Anyone can redirect their card to a team's, so what they said of their agent does not move into that team. */
export const movesIntoTeam = (before: Listing, after: Listing): boolean =>
  after.key !== before.key && after.team !== null && after.team !== before.team;

/**
 * The listing with the team or the verified owner that its card's URL gives it. This may hide an agent, and never
 * reveals one: a hidden agent stays hidden, and passes to another team only by one of the `handedOver` prefixes,
 * which an admin has just given that team. Otherwise it is left with no team.
 */
export function withOwner(
  listing: Listing,
  { teams, claims }: Owners,
  handedOver: readonly string[] = [],
): Listing {
  const { cardUrl, trust } = listing;
  const owner = teams.ownerOf(cardUrl);
  const isHidden = listing.visibility === 'team';
  const stays = (owner?.name ?? null) === listing.team;
  const mayPass = !isHidden || handedOver.includes(teams.prefixOf(cardUrl) ?? '');
  const team = owner && (stays || mayPass) ? owner.name : null;
  const visibilityChosen = stays && listing.visibilityChosen;
  const visibility = isHidden || visibilityChosen || !owner ? listing.visibility : owner.visibility;
  const ownerVerified =
    isLeftToHost({ team, visibility }) && claims.some((claim) => isOnHost(cardUrl, claim));
  return { ...listing, team, visibility, visibilityChosen, trust: { ...trust, ownerVerified } };
}

/** Work that a deleted team's members asked for must have no say over the next team to take its name. */
export async function dropTeamFromWork(transaction: Session, team: string): Promise<void> {
  const name = sql`${nameOfTeam(team)}::text`;
  for (const table of ['source', 'import', 'known_target']) {
    await transaction.execute(sql`
      UPDATE ${raw(table)} SET viewer = array_remove(viewer, ${name}), label_teams = array_remove(label_teams, ${team}::text)
      WHERE ${name} = ANY(viewer) OR ${team}::text = ANY(label_teams)`);
  }
}
