// Every search filter. REST, A2A, MCP, ARD, the search page, the command and the index all follow from this table.
// The command loads this file by itself, as `@app/search/filters`, so it takes only types from the larger libraries.
import { z } from 'zod';
import {
  domains,
  host,
  labelList,
  list,
  parseUrl,
  reviews,
  siteOf,
  statuses,
  teamNames,
  wantedLabels,
  WORKING_STATUSES,
} from '@app/base';
import type { AgentInterface, Skill } from '@app/card';
import type { Agent } from '@app/registry';
import { fold, labelKey } from './text/fold.js';

export const MAX_LIST_LENGTH = 20;
export const MAX_TAGS = 32;

export type SearchFilter = FilterParameter & (TraitFilter | InterfaceFilter | LookupFilter);

interface FilterParameter {
  /** Its name on the search page. */
  label: string;
  /** For the API's description, MCP's tool and the command's help. */
  description: string;
  /** One value; a list of which the agent must have all, or any; or true or false. */
  takes: 'one' | 'all' | 'any' | 'flag';
  schema: z.ZodType;
  /** What holds when the parameter is left out. */
  byDefault?: string[];
  /** `facets` counts its values. With `page`, the search page offers them too. */
  facet?: 'api' | 'page';
  /** The fields by which ARD filters and counts with it. */
  ard?: { filter?: string; facet?: string };
}

/** Given a value that was asked for, tells whether an agent's value matches it. */
export type ValueMatcher = (wanted: string) => (value: string) => boolean;

/** For few different values. Agents that agree in all of these are tested once between them. */
interface TraitFilter {
  ofAgent(agent: Agent): string[];
  /** Equality by default. */
  matches?: ValueMatcher;
}

/** The same, where one and the same interface must pass all such filters. */
interface InterfaceFilter {
  ofInterface(offered: OfferedInterface): string;
  matches: ValueMatcher;
}

export type OfferedInterface = Pick<AgentInterface, 'protocolVersion' | 'binding'>;

/** For many different values. A value is looked up in each of the fields, and a facet counts the first. */
interface LookupFilter {
  fields: [LookupField, ...LookupField[]];
}

/** Values of an agent or of its skills, by which the index finds agents without testing each. */
export interface LookupField {
  name: string;
  /** Values with the same key match. */
  keyOf: (value: string) => string;
  ofAgent?(agent: Agent): string[];
  ofSkill?(skill: Skill): string[];
}

export const FIELDS = {
  name: { name: 'name', keyOf: labelKey, ofAgent: ({ name }) => [name] },
  host: { name: 'host', keyOf: hostOf, ofAgent: (agent) => [agent.host] },
  site: { name: 'site', keyOf: hostOf, ofAgent: (agent) => [siteOf(agent.host)] },
  skill: { name: 'skill', keyOf: labelKey, ofSkill: ({ id, name }) => [id, name] },
  tag: { name: 'tag', keyOf: labelKey, ofSkill: tagsOf },
} satisfies Record<string, LookupField>;

const term = z.string().trim().max(2048);
const terms = list(term.min(1)).refine(
  (items) => items.length <= MAX_LIST_LENGTH,
  `Expected at most ${MAX_LIST_LENGTH} values`,
);
export const flag = z.preprocess(
  (value) => (typeof value === 'string' && /^(true|false)$/i.test(value) ? /^t/i.test(value) : value),
  z.boolean('Expected true or false'),
);

/** In the order in which the API, the page and the command list them. */
const TABLE = {
  skill: {
    label: 'Skill',
    description: "A skill's id, name or tag, whatever the case or separator.",
    takes: 'one',
    schema: term,
    fields: [FIELDS.skill, FIELDS.tag],
  },
  anySkill: {
    label: 'Any skill',
    description: 'Skill ids or names, of which the agent must have at least one.',
    takes: 'any',
    schema: terms,
    fields: [FIELDS.skill],
    ard: { filter: 'capabilities' },
  },
  status: {
    label: 'Status',
    description: 'A list of statuses, or `all`. By default `live` and `protected`.',
    takes: 'any',
    schema: statuses,
    byDefault: WORKING_STATUSES,
    ofAgent: ({ health }) => [health.status],
    facet: 'page',
    ard: { filter: 'metadata.status', facet: 'metadata.status' },
  },
  tag: {
    label: 'Tag',
    description: "Tags that the agent's skills must all have between them.",
    takes: 'all',
    schema: terms,
    fields: [FIELDS.tag],
    facet: 'page',
    ard: { facet: 'tags' },
  },
  anyTag: {
    label: 'Any tag',
    description: 'Tags, of which the agent must have at least one.',
    takes: 'any',
    schema: terms,
    fields: [FIELDS.tag],
    ard: { filter: 'tags' },
  },
  protocolVersion: {
    label: 'A2A version',
    description: 'An A2A version, such as `1.0` or `0.3`, that a working interface speaks.',
    takes: 'one',
    schema: term.regex(/^v?\d+(\.\d+){0,2}$/i, 'Expected a version such as 1.0 or 0.3'),
    ofInterface: ({ protocolVersion }) => majorMinor(protocolVersion),
    matches: sameBy(majorMinor),
    facet: 'page',
    ard: { filter: 'metadata.protocolVersion', facet: 'metadata.protocolVersion' },
  },
  binding: {
    label: 'Binding',
    description: 'The binding of a working interface: `JSONRPC`, `HTTP+JSON` or `GRPC`.',
    takes: 'one',
    schema: term,
    ofInterface: ({ binding }) => binding,
    matches: sameBy(wordKey),
    facet: 'page',
    ard: { filter: 'metadata.binding', facet: 'metadata.binding' },
  },
  inputMode: {
    label: 'Accepts',
    description: 'A media type that the agent accepts, such as `application/pdf` or `image/*`.',
    takes: 'one',
    schema: term,
    ofAgent: (agent) => mediaTypesOf(agent, 'inputModes'),
    matches: overlappingType,
    facet: 'api',
  },
  outputMode: {
    label: 'Produces',
    description: 'A media type that the agent produces.',
    takes: 'one',
    schema: term,
    ofAgent: (agent) => mediaTypesOf(agent, 'outputModes'),
    matches: overlappingType,
    facet: 'api',
  },
  auth: {
    label: 'Authentication',
    description:
      'A kind of authentication, such as `apiKey`, `bearer` or `oauth2`. `none` leaves out every agent that is `protected`.',
    takes: 'one',
    schema: term,
    ofAgent: authOf,
    matches: sameBy(wordKey),
    facet: 'page',
  },
  capability: {
    label: 'Capability',
    description: 'Capabilities that the card must all declare, such as `streaming`.',
    takes: 'all',
    schema: terms,
    ofAgent: ({ capabilities }) => capabilities,
    matches: sameBy(wordKey),
    facet: 'page',
  },
  host: {
    label: 'Host',
    description: 'The host that serves the card.',
    takes: 'one',
    schema: host,
    fields: [FIELDS.host],
    facet: 'page',
    ard: { facet: 'publisher' },
  },
  anyDomain: {
    label: 'Any domain',
    description:
      'Hosts, of which one must serve the card. A registrable domain stands for all hosts under it.',
    takes: 'any',
    schema: domains,
    fields: [FIELDS.host, FIELDS.site],
    ard: { filter: 'publisher' },
  },
  team: {
    label: 'Team',
    description: 'Teams, of which one must look after the agent.',
    takes: 'any',
    schema: teamNames,
    fields: [{ name: 'team', keyOf: String, ofAgent: ({ team }) => (team === null ? [] : [team]) }],
    facet: 'page',
    ard: { filter: 'metadata.team', facet: 'metadata.team' },
  },
  label: {
    label: 'Label',
    description: 'Labels, such as `env:prod`, that the agent must all have.',
    takes: 'all',
    schema: wantedLabels,
    fields: [{ name: 'label', keyOf: String, ofAgent: ({ labels }) => labelList(labels) }],
    facet: 'page',
    ard: { filter: 'metadata.labels', facet: 'metadata.labels' },
  },
  provider: {
    label: 'Provider',
    description: 'The organisation that the card names as its provider, in any case.',
    takes: 'one',
    schema: term,
    fields: [{ name: 'provider', keyOf: (name) => name.toLowerCase(), ofAgent: providerOf }],
    facet: 'page',
    ard: { filter: 'metadata.provider', facet: 'metadata.provider' },
  },
  ownerVerified: {
    label: 'Verified owner',
    description: "Whether the owner has proved control of the card's host.",
    takes: 'flag',
    schema: flag,
    ofAgent: ({ trust }) => [String(trust.ownerVerified)],
    facet: 'page',
    ard: { filter: 'metadata.ownerVerified', facet: 'metadata.ownerVerified' },
  },
  signed: {
    label: 'Signed card',
    description: 'Whether the card has a signature.',
    takes: 'flag',
    schema: flag,
    ofAgent: ({ trust }) => [String(trust.signature !== 'none')],
    facet: 'page',
  },
  review: {
    label: 'Review',
    description: 'A list of `approved`, `pending` and `rejected`. By default, all that the caller may see.',
    takes: 'any',
    schema: reviews,
    ofAgent: ({ review }) => [review],
  },
} satisfies Record<string, SearchFilter>;

type Table = typeof TABLE;
export type FilterName = keyof Table;
export type FacetName = {
  [Name in FilterName]: Table[Name] extends { facet: string } ? Name : never;
}[FilterName];
export type FilterSchemas = { [Name in FilterName]: Table[Name]['schema'] };
export type FilterValues = { [Name in FilterName]?: z.output<FilterSchemas[Name]> };

export const FILTERS = Object.entries(TABLE).map(
  ([name, filter]) => ({ name, ...filter }) as SearchFilter & { name: FilterName },
);
export const FACETS = FILTERS.filter(({ facet }) => facet) as (SearchFilter & { name: FacetName })[];

export const filterNamed = (name: string) => FILTERS.find((filter) => filter.name === name);

/** The tags that count. Commas part them, as they do in the `tag` filter. */
export function tagsOf({ tags }: Skill): string[] {
  const parted = tags.some((tag) => tag.includes(',')) ? tags.join().split(',') : tags;
  return parted
    .slice(0, MAX_TAGS)
    .map((tag) => tag.trim())
    .filter(Boolean);
}

function providerOf({ provider }: Agent): string[] {
  const name = provider?.organization.trim();
  return name ? [name] : [];
}

/** What the endpoint asks for counts, even where the card does not say so. */
function authOf({ auth, payment, call, health }: Agent): string[] {
  if (auth.length > 0) return auth;
  if (call?.authenticated || health.reason === 'credentials-unannounced') return ['undeclared'];
  if (health.status !== 'protected') return ['none'];
  return [payment.length > 0 ? 'payment' : 'undeclared'];
}

function sameBy(keyOf: (value: string) => string): ValueMatcher {
  return (wanted) => {
    const key = keyOf(wanted);
    return (value) => keyOf(value) === key;
  };
}

/** Without `+` as well, which a query string turns into a space: `HTTP+JSON` arrives as `HTTP JSON`. */
function wordKey(word: string): string {
  return fold(word).replace(/[\s+_-]/g, '') || word;
}

function majorMinor(version: string): string {
  const [major, minor = '0'] = version.replace(/^v/i, '').split('.');
  return `${major}.${minor}`;
}

/** The host in a domain or URL as people type it; empty for any other text. */
function hostOf(address: string): string {
  if (/\s/.test(address)) return '';
  return (
    parseUrl(address.includes('://') ? address : `https://${address}`)?.hostname.replace(/\.$/, '') ?? ''
  );
}

/** Many cards give these words where the specification asks for a media type. */
const MEDIA_TYPES = new Map([
  ['text', 'text/plain'],
  ['json', 'application/json'],
  ['data', 'application/json'],
  ['image', 'image/*'],
  ['audio', 'audio/*'],
  ['video', 'video/*'],
]);

function mediaType(mode: string): string {
  const essence = mode.replace(/;.*/s, '').trim().toLowerCase().replace(' ', '+');
  return MEDIA_TYPES.get(essence) ?? (essence || mode);
}

function mediaTypesOf(agent: Agent, kind: 'inputModes' | 'outputModes'): string[] {
  return [agent, ...agent.skills].flatMap((owner) => owner[kind] ?? []).map(mediaType);
}

function overlappingType(wantedMode: string) {
  const wanted = mediaType(wantedMode);
  const covers = (range: string, type: string) =>
    range === '*/*' || (range.endsWith('/*') && type.startsWith(range.slice(0, -1)));
  return (type: string) => type === wanted || covers(type, wanted) || covers(wanted, type);
}
