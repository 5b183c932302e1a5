import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { labelList, labelsFromText, labelsSchema, siteAt } from '@app/base';
import type { Settings } from '@app/config';
import { locate, type ManifestEntry, MAX_MANIFEST_BYTES, parseManifest, readEntries } from '@app/discovery';
import type { ListItem } from '../lists/input.js';
import { valueAt } from '../lists/json-list.js';
import { readList } from '../lists/read-list.js';
import { clusterOptions, DEFAULT_SELECTOR, OWN_CLUSTER_URL, withoutQuery } from './kubernetes/options.js';
import { isClusterUnchanged, readCluster } from './kubernetes/read-cluster.js';
import { fieldPath, itemsOf, type Paged, pagingSchema, word } from './pages.js';
import { type SourceFetcher, SourceUnreadable } from './source-fetcher.js';

export const MAX_MANIFESTS = 1000;

/** The settings that a reader gets: those of every source, and its own options. */
type SettingsWith<Options extends z.ZodRawShape> = { url: string; authoritative: boolean } & z.infer<
  z.ZodObject<Options>
>;

interface SourceKind<Options extends z.ZodRawShape> {
  /** Its own settings, each optional. Kinds that share a setting share its schema. */
  options: Options;
  /** Gives the targets that the source lists. It throws `SourceUnreadable`, or sets `fetcher.doubt`, if some may be missing. */
  read(source: SettingsWith<Options>, fetcher: SourceFetcher, settings: Settings): AsyncIterable<ListItem>;
  /** Tells whether a read would give what the last did, which left this `fetcher.cursor`. */
  isUnchanged?(
    source: SettingsWith<Options>,
    fetcher: SourceFetcher,
    settings: Settings,
    cursor: string,
  ): Promise<boolean>;
  /** What holds where the operator says nothing, if that differs from other kinds. */
  defaults?: Partial<SettingsWith<Options> & { intervalSeconds: number }>;
  /** Tidies the URL that the operator typed. */
  normaliseUrl?(url: string): string;
  /** Says what is wrong with a combination of options, if anything is. */
  faultIn?(source: SettingsWith<Options>): { detail: string; fix: string } | undefined;
  /** Set if targets with no agent are left to recrawls, as when most have none. Otherwise, each read crawls them again. */
  isSparse?: boolean;
  /** Set if its targets may be the inline cards of manifests, which are then crawled together. */
  hasInlineCards?: boolean;
  /**
   * Set if it is the system that runs the agents, and no list that someone keeps. A whole read is then believed, whatever it
   * removes, and a new target is expected to answer soon.
   */
  isLive?: boolean;
}

const kind = <Options extends z.ZodRawShape>(entry: SourceKind<Options>) => entry;

const scalar = z.union([word, z.number(), z.boolean()]);
const recordOptions = {
  urlField: fieldPath
    .optional()
    .describe('For `json` and `jsonl`: where an item has its target. Default `url`.'),
  filter: z
    .record(fieldPath, z.union([scalar, z.array(scalar).min(1).max(100)]))
    .optional()
    .describe('For `json` and `jsonl`: each of these fields must have the value, or one of the values.'),
  paging: pagingSchema.optional().describe('For `json`, and by offset for `jsonl`.'),
};

/** Every kind of source. To add one, add an entry: the API's schema, its checks and the reads all follow this table. */
const SOURCE_KINDS = {
  list: kind({
    options: {
      column: word.min(1).optional().describe('For `list`: the header or number of the column of targets.'),
    },
    async *read({ url, column }, fetcher) {
      yield* readList((await fetcher.download(url)).body, column);
    },
    isSparse: true,
  }),
  manifest: kind({ options: {}, read: readManifests, hasInlineCards: true }),
  ard: kind({
    options: {
      referral: z
        .boolean()
        .optional()
        .describe('For `ard`: show its URL and name to anyone whose search asks for referrals.'),
    },
    read: readArdRegistry,
    normaliseUrl: (url) => url.replace(/(?:\/agents)?\/*(?:\?.*)?$/, ''),
  }),
  json: kind({
    options: {
      itemsField: fieldPath
        .optional()
        .describe('For `json`: where the array is, unless it is the whole document.'),
      ...recordOptions,
    },
    read: readRecords,
  }),
  jsonl: kind({
    options: recordOptions,
    read: (source, fetcher) => readRecords({ ...source, isLines: true }, fetcher),
    faultIn: ({ paging }) =>
      paging?.by === 'token'
        ? { detail: 'JSON Lines have no place for a token.', fix: 'Page by offset, or set `kind` to json.' }
        : undefined,
  }),
  kubernetes: kind({
    options: clusterOptions,
    defaults: { url: OWN_CLUSTER_URL, selector: DEFAULT_SELECTOR, intervalSeconds: 3, authoritative: true },
    read: readCluster,
    isUnchanged: isClusterUnchanged,
    normaliseUrl: withoutQuery,
    isSparse: true,
    isLive: true,
  }),
};

type KindName = keyof typeof SOURCE_KINDS;
/** Turns `A | B` into `A & B`. */
type Merged<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type AllOptions = Merged<(typeof SOURCE_KINDS)[KindName]['options']>;

export const KIND_NAMES = Object.keys(SOURCE_KINDS) as KindName[];

/** The API takes the options of all kinds side by side. */
export const optionsOfAllKinds = Object.fromEntries(
  Object.values(SOURCE_KINDS).flatMap(({ options }) => Object.entries(options)),
) as AllOptions;

export const kindOf = (source: { kind: KindName }): Omit<SourceKind<AllOptions>, 'options'> =>
  SOURCE_KINDS[source.kind];

export const LIVE_KINDS = KIND_NAMES.filter((name) => SOURCE_KINDS[name].isLive);

/** The kinds that have this option. None, for a setting of every source. */
export const kindsWith = (option: string): KindName[] =>
  KIND_NAMES.filter((name) => option in SOURCE_KINDS[name].options);

async function* readRecords(
  source: Paged & SettingsWith<typeof recordOptions>,
  fetcher: SourceFetcher,
): AsyncGenerator<ListItem> {
  const { urlField = 'url', filter = {} } = source;
  const conditions = Object.entries(filter).map(([path, wanted]) => ({
    path,
    wanted: new Set<unknown>([wanted].flat()),
  }));
  for await (const item of itemsOf(source, fetcher)) {
    if ('reason' in item) {
      fetcher.doubt ??= `Line ${item.line} is not JSON.`;
      yield item;
      continue;
    }
    const { line, value } = item;
    const matches = conditions.every(({ path, wanted }) =>
      [valueAt(value, path)].flat().some((each) => wanted.has(each)),
    );
    if (!matches) continue;
    const text = typeof value === 'string' ? value : valueAt(value, urlField);
    yield typeof text === 'string'
      ? { line, text }
      : { line, reason: `The item has no text in \`${urlField}\`.` };
  }
}

async function* readArdRegistry({ url }: { url: string }, fetcher: SourceFetcher): AsyncGenerator<ListItem> {
  const paging = { by: 'token', parameter: 'pageToken', field: 'pageToken', totalField: 'total' } as const;
  const pages = { url: `${url}/agents?pageSize=100`, itemsField: 'items', paging } as const;
  for await (const item of itemsOf(pages, fetcher)) {
    if ('reason' in item) continue;
    const { line, value } = item;
    const { entries, faults } = readEntries([value], pages.url);
    yield* faults.map((reason) => ({ line, reason }));
    for (const entry of entries) {
      // A Rollcall registry serves a copy of an inline card, and says where the original is.
      const original = valueAt(value, 'metadata.cardUrl');
      if (typeof original === 'string') yield { line, text: original };
      else if (entry.data) yield { line, reason: 'The card is inline, so there is no site to check it at.' };
      else yield { line, text: entry.url };
    }
  }
}

/**
 * Nested manifests of the same origin are part of the source, and so are those of its site if it is authoritative
 * and they are served from the same zone. Others are targets, with no more rights than any.
 */
async function* readManifests(
  { url, authoritative }: { url: string; authoritative: boolean },
  fetcher: SourceFetcher,
): AsyncGenerator<ListItem> {
  const isOfOrigin = (other: string) => new URL(other).origin === new URL(url).origin;
  const mayBePart = (other: string) => isOfOrigin(other) || (authoritative && siteAt(other) === siteAt(url));
  const urls = new Set([url]);
  let line = 0;
  for (const each of urls) {
    if (urls.size > MAX_MANIFESTS)
      throw new SourceUnreadable(`The source has more than ${MAX_MANIFESTS} manifests.`);
    const pending = isOfOrigin(each)
      ? manifestAt(each, fetcher)
      : fetcher.ifInZone((separate) => manifestAt(each, separate));
    const read = await pending.catch((error) => fetcher.note(error));
    if (read === null) yield { line: (line += 1), text: each };
    if (!read) continue;
    for (const entry of read.entries) {
      if (entry.kind === 'manifest' && mayBePart(entry.url)) urls.add(entry.url);
      else yield* itemsOfEntry(entry, (line += 1), read.url);
    }
    for (const reason of read.faults) yield { line: (line += 1), reason };
    if (read.isCutShort) fetcher.doubt ??= `Only a part of ${each} could be read.`;
  }
}

/** Faulty labels are reported, and cost the entry nothing else. */
function itemsOfEntry({ url, data, labels }: ManifestEntry, line: number, manifestUrl: string): ListItem[] {
  const listed = data ? { line, text: manifestUrl, inline: new URL(url).hash } : { line, text: url };
  if (labels === undefined) return [listed];
  const parsed = labelsSchema.safeParse(labelsFromText(labels));
  if (parsed.success) return [{ ...listed, labels: labelList(parsed.data) }];
  return [listed, { line, reason: `The entry's labels are left out. ${parsed.error.issues[0]?.message}.` }];
}

/** Its `url` is the one that its inline cards are listed under, which a temporary redirect does not change. */
async function manifestAt(url: string, fetcher: SourceFetcher) {
  const reply = await fetcher.download(url, MAX_MANIFEST_BYTES);
  const read = parseManifest(url, { url: reply.url, status: 200, body: await buffer(reply.body) });
  if ('ok' in read) throw new SourceUnreadable(read.detail);
  return { ...read, url: locate(url, reply).cardUrl };
}
