// Who may see an agent. This is the only place that decides it; every reader takes a viewer and applies `sees`.
import { raw, sql, type Sql } from '@app/database';
import type { Review, Visibility } from './agent.js';

/** The names of those who may see an agent or an event. */
export type Audience = readonly string[];

/** The names that someone goes by. They see whatever has one of these in its audience. */
export type Viewer = readonly string[];

const ADMINS = 'admins';
const MODERATORS = 'moderators';
export const nameOfTeam = (team: string) => `team:${team}`;
const callerName = (id: string) => `caller:${id}`;

/** The audience of what is hidden from nobody, and so also the viewer who sees only that. */
export const EVERYONE: readonly string[] = ['everyone'];

/** An admin, and our own work. */
export const ALL_SEEING: Viewer = [...EVERYONE, ADMINS];

interface Access {
  team: string | null;
  visibility: Visibility;
  review: Review;
  submitter?: string | null;
}

export function audienceOf({ team, visibility, review, submitter }: Access): Audience {
  const insiders = team ? [ADMINS, nameOfTeam(team)] : [ADMINS];
  if (visibility === 'team') return insiders;
  if (review === 'approved') return EVERYONE;
  return [...insiders, MODERATORS, ...(submitter ? [callerName(submitter)] : [])];
}

interface Roles {
  id?: string;
  teams?: readonly string[];
  isModerator?: boolean;
  isAdmin?: boolean;
}

export function viewerOf({ id, teams = [], isModerator, isAdmin }: Roles): Viewer {
  if (isAdmin) return ALL_SEEING;
  return [
    ...EVERYONE,
    ...(isModerator ? [MODERATORS] : []),
    ...teams.map(nameOfTeam),
    ...(id ? [callerName(id)] : []),
  ];
}

/** The id of the caller that a viewer stands for, if it is that of exactly one. */
export function callerIn(viewer: Viewer): string | undefined {
  const [name, other] = viewer.filter((each) => each.startsWith(callerName('')));
  return other ? undefined : name?.slice(callerName('').length);
}

export const sees = (viewer: Viewer, audience: Audience): boolean =>
  audience.some((name) => viewer.includes(name));

export const seesAll = (viewer: Viewer): boolean => viewer.includes(ADMINS);

/** `sees` in SQL, for a row with the column `audience`. */
export const seenBy = (viewer: Viewer, table?: string): Sql =>
  seesAll(viewer) ? sql`true` : sql`${raw(table ? `${table}.audience` : 'audience')} && ${viewer}::text[]`;

/** As the index `agent_restricted` has it. */
export const IS_RESTRICTED = sql`audience <> '{everyone}'`;
