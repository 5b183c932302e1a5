import { Injectable } from '@nestjs/common';
import { cachedBriefly, Problem } from '@app/base';
import { Database, groupCalls, or, raw, type Session, sql } from '@app/database';
import { agentKey, type CardDocument, urlsReadOf } from '@app/discovery';
import {
  type Audience,
  audienceOf,
  EVERYONE,
  IS_RESTRICTED,
  nameOfTeam,
  sees,
  seesAll,
  type Viewer,
  viewerOf,
} from './audience.js';
import { readTeams, type Team, TeamList } from './teams.js';
import { cardPlaceOf, placeOf, readingsOf, selectsSameCard, withoutRootDot } from './url-spellings.js';

const audienceOfTeam = ({ name, visibility }: Team) =>
  audienceOf({ team: name, visibility, review: 'approved' });

const viewerOfTeam = (team: string | null) => viewerOf({ teams: team ? [team] : [] });

const isAt = ({ cardUrl }: CardDocument, url?: string) =>
  url !== undefined && agentKey(url) === agentKey(cardUrl);

interface RestrictedAgents {
  audience: Audience;
  /** Of the hidden ones whose team does not hide its prefixes. */
  cardUrls: string[];
}

/** What was hidden at one moment. */
export class Hidden {
  /** Every audience that leaves someone out. */
  private readonly audiences: Audience[];
  private readonly teamsByPlace: Map<string, { team: Team }[]>;
  private readonly byCardPlace: Map<string, { key: string; audience: Audience }[]>;
  private readonly hasPlaces: boolean;

  constructor(
    private readonly teams = new TeamList(),
    agents: readonly RestrictedAgents[] = [],
  ) {
    const hiding = teams.all.filter(({ visibility }) => visibility === 'team');
    this.audiences = [...hiding.map(audienceOfTeam), ...agents.map(({ audience }) => audience)];
    this.teamsByPlace = Map.groupBy(
      teams.all.flatMap((team) => team.prefixes.map((prefix) => ({ team, prefix }))),
      ({ prefix }) => placeOf(prefix),
    );
    this.byCardPlace = Map.groupBy(
      agents.flatMap(({ audience, cardUrls }) => cardUrls.map((url) => ({ key: agentKey(url), audience }))),
      ({ key }) => placeOf(key),
    );
    this.hasPlaces = hiding.length + this.byCardPlace.size > 0;
  }

  /**
   * Whether a URL is under the prefix of a team that hides its agents from this viewer, whatever is there, or is the
   * card of an agent that was hidden by itself.
   */
  isOffLimits(url: string, viewer: Viewer): boolean {
    if (!this.hasPlaces) return false;
    return this.isHiddenCard(url, viewer) || this.isUnderHiddenPrefix(url, viewer);
  }

  /**
   * For a scheduled check, which nobody asked for: an agent reaches its own card, and what its team may see. The card
   * of a teammate that was hidden by itself it reaches only if it is hidden too.
   */
  offLimitsToAgent(cardUrl: string, team: string | null): ((url: string) => boolean) | undefined {
    if (!this.hasPlaces) return undefined;
    const viewer = viewerOfTeam(team);
    const readers = this.isHiddenByItself(cardUrl) ? viewer : EVERYONE;
    return (url) =>
      (this.isHiddenCard(url, readers) || this.isUnderHiddenPrefix(url, viewer)) &&
      cardPlaceOf(url) !== cardPlaceOf(cardUrl);
  }

  /** The same for a check that someone asked for. All who see the agent see the result, so the caller's own rights do not count. */
  isOffLimitsToCard(url: string, cardUrl: string): boolean {
    return this.hasPlaces && this.offLimitsToAgent(cardUrl, this.teamAt(cardUrl))!(url);
  }

  /**
   * Whether a hidden card was read at an address that would show it: by a temporary redirect, or another spelling.
   * `ownUrl` is the address of an agent that may keep or respell it, even if a hidden card is at the same place.
   */
  isBorrowed(document: CardDocument, ownUrl?: string): boolean {
    if (!this.hasPlaces) return false;
    const { cardUrl, servedFrom } = document;
    return (
      (servedFrom !== undefined && this.isOffLimitsToCard(servedFrom, cardUrl)) ||
      this.passedHiddenPlace(document, ownUrl) ||
      (!isAt(document, ownUrl) && this.isUnderHiddenPrefix(cardUrl, viewerOfTeam(this.teamAt(cardUrl)))) ||
      this.respellsHiddenCard(document, ownUrl)
    );
  }

  /** The names, such as other teams', of every audience that this viewer is not in. */
  namesBeyond(viewer: Viewer): string[] {
    return [...new Set(this.audiences.filter((audience) => !sees(viewer, audience)).flat())];
  }

  private passedHiddenPlace(document: CardDocument, ownUrl?: string): boolean {
    const { cardUrl, via = [] } = document;
    // An agent does not answer for the redirects by which someone else came to its address.
    const hops = isAt(document, ownUrl) ? via.slice(via.findIndex((url) => isAt(document, url)) + 1) : via;
    // A hidden agent that moves may pass through its team's places on the way.
    const foreign = hops.filter((url) => !ownUrl || this.isOffLimitsToCard(url, ownUrl));
    return foreign.some((url) => this.isOffLimitsToCard(url, cardUrl));
  }

  private respellsHiddenCard(document: CardDocument, ownUrl?: string): boolean {
    const { cardUrl } = document;
    if (this.isHiddenByItself(cardUrl) || (ownUrl && cardPlaceOf(ownUrl) === cardPlaceOf(cardUrl)))
      return false;
    const urls = urlsReadOf(document);
    return this.cardsAt(cardUrl).some(({ key }) => urls.some((url) => selectsSameCard(url, key)));
  }

  /** Of the agents that were hidden by themselves. */
  private cardsAt(url: string) {
    return (this.byCardPlace.size > 0 && URL.canParse(url) && this.byCardPlace.get(cardPlaceOf(url))) || [];
  }

  private isHiddenCard(url: string, viewer: Viewer): boolean {
    return this.cardsAt(url).some(({ audience }) => !sees(viewer, audience));
  }

  private isHiddenByItself(cardUrl: string): boolean {
    return this.cardsAt(cardUrl).some(({ key }) => key === agentKey(cardUrl));
  }

  private teamAt(url: string): string | null {
    return this.teams.ownerOf(url)?.name ?? null;
  }

  private isUnderHiddenPrefix(url: string, viewer: Viewer): boolean {
    const owners = [this.teams.ownerOf(url) ?? [], ...readingsOf(url).map((path) => this.ownersAt(path))];
    return owners.flat().some((team) => !sees(viewer, audienceOfTeam(team)));
  }

  private ownersAt(path: string[]): Team[] {
    for (let length = path.length; length > 0; length--) {
      const owners = this.teamsByPlace.get(path.slice(0, length).join('/'));
      if (owners) return owners.map(({ team }) => team);
    }
    return [];
  }
}

export const NOTHING_HIDDEN = new Hidden();

/** What is hidden from one viewer. */
export class HiddenFrom {
  constructor(
    private readonly hidden: Hidden,
    private readonly viewer: Viewer,
  ) {}

  readonly isOffLimits = (url: string): boolean => this.hidden.isOffLimits(url, this.viewer);

  /** The names of the audiences that leave this viewer out. Empty if nothing is hidden. */
  get names(): string[] {
    return this.hidden.namesBeyond(this.viewer);
  }

  /** Throws the one refusal that every URL gets which is off limits. */
  requireAllowed(url: string): void {
    if (!this.isOffLimits(url)) return;
    throw new Problem({
      status: 403,
      code: 'team-only',
      detail: 'A team keeps this address to itself.',
      fix: 'Ask a member of that team, or an admin.',
    });
  }
}

/** What is hidden on these hosts, for a transaction, which cannot run the statement that reads all of it. */
export async function readHiddenOn({ orm }: Session, hosts: string[], teams: TeamList): Promise<Hidden> {
  const openTeams = teams.all.filter(({ visibility }) => visibility === 'everyone').map(({ name }) => name);
  // By audience, so that the index `agent_restricted` serves, however many agents the hosts have.
  const audiences = [null, ...openTeams].map((team) =>
    audienceOf({ team, visibility: 'team', review: 'approved' }),
  );
  const agents = await orm.Agent.where(({ audience }) =>
    or(...audiences.map((names) => audience.eq([...names]))),
  )
    .where({ visibility: 'team' })
    .where(({ host }) => host.in(hosts.map(withoutRootDot).flatMap((name) => [name, `${name}.`])))
    .select('audience', 'cardUrl')
    .all();
  return new Hidden(
    teams,
    agents.map(({ audience, cardUrl }) => ({ audience, cardUrls: [cardUrl] })),
  );
}

/** Reads what is hidden, to keep outsiders' requests away from it, and others' results away from them. */
@Injectable()
export class HiddenPlaces {
  /** A moment old, which spares each check a statement. */
  readonly recent = cachedBriefly(() => this.read());
  private readonly readTogether = groupCalls(
    async (viewers: readonly Viewer[]) => Array<Hidden>(viewers.length).fill(await this.read()),
    { windowMs: 5, maxSize: 1000 },
  );

  constructor(private readonly database: Database) {}

  /** As of now. */
  async from(viewer: Viewer): Promise<HiddenFrom> {
    return new HiddenFrom(seesAll(viewer) ? NOTHING_HIDDEN : await this.readTogether(viewer), viewer);
  }

  /** The rows of a table whose makers see something that this viewer does not, and which may therefore tell of it. */
  async idsBeyond(
    viewer: Viewer,
    table: 'import' | 'source' | 'webhook' | 'recent_task',
    id?: string,
  ): Promise<string[]> {
    const { names } = await this.from(viewer);
    if (names.length === 0) return [];
    const rows = await this.database.query<{ id: string }>(sql`
      SELECT id FROM ${raw(table)} WHERE viewer && ${names}::text[] AND id = coalesce(${id}::uuid, id)`);
    return rows.map((row) => row.id);
  }

  /** It steps through the index from one audience to the next, so it reads no agent of a team that hides them all. */
  private async read(): Promise<Hidden> {
    const [teams, agents] = await Promise.all([
      readTeams(this.database),
      this.database.query<RestrictedAgents>(sql`
        WITH RECURSIVE kind (names) AS (
          SELECT '{}'::text[] UNION ALL
          SELECT (SELECT audience FROM agent WHERE ${IS_RESTRICTED} AND audience > names ORDER BY audience LIMIT 1)
          FROM kind WHERE names IS NOT NULL
        )
        SELECT names AS audience, ARRAY(
          SELECT card_url FROM agent WHERE ${IS_RESTRICTED} AND audience = names AND visibility = 'team' AND NOT EXISTS (
            SELECT FROM team WHERE team.visibility = 'team' AND ${nameOfTeam('')}::text || team.name = ANY(names))
        ) AS "cardUrls"
        FROM kind WHERE names <> '{}'`),
    ]);
    return new Hidden(teams, agents);
  }
}
