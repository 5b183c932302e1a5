import { hash } from 'node:crypto';
import { z } from 'zod';
import { type Rejection, unpack } from '../lists/input.js';
import { type Item, readJsonItems, readJsonLines } from '../lists/json-list.js';
import { type SourceFetcher, SourceUnreadable } from './source-fetcher.js';

export const MAX_PAGES = 20_000;

export const word = z
  .string()
  .max(200)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Expected text without control characters');
export const fieldPath = word.regex(
  /^[^.*[]+(?:\.[^.*[]+)*$/,
  'Expected a field name, or names joined by dots, as in links.0.href',
);

export const pagingSchema = z.discriminatedUnion('by', [
  z.strictObject({
    by: z.literal('offset'),
    parameter: word.min(1).default('offset').describe('The query parameter for the number of items read.'),
    totalField: fieldPath.default('total').describe('If pages lack it, reading ends at an empty page.'),
  }),
  z.strictObject({
    by: z.literal('token'),
    parameter: word.min(1).describe('The query parameter that takes the token.'),
    field: fieldPath.describe('Where a page gives the token for the next.'),
    totalField: fieldPath
      .default('total')
      .describe('If pages have it, a read that ends short of it is partial.'),
  }),
]);

type Paging = z.infer<typeof pagingSchema>;

export interface Paged {
  url: string;
  /** Whether each line is an item. Otherwise the items are an array at `itemsField`. */
  isLines?: boolean;
  itemsField?: string;
  paging?: Paging;
}

/** The items of a JSON or JSON Lines source, numbered through all its pages. */
export async function* itemsOf(source: Paged, fetcher: SourceFetcher): AsyncGenerator<Item | Rejection> {
  const { isLines, itemsField = '', paging } = source;
  const shape = { items: itemsField, extraPaths: paging && fieldsOf(paging) };
  const url = new URL(source.url);
  const seen = new Set<string>();
  const totals = new Set<unknown>();
  let count = 0;

  for (let page = 1; page <= MAX_PAGES; page += 1) {
    const bytes = unpack((await fetcher.download(url.href)).body);
    const extras = new Map<string, unknown>();
    const before = count;
    for await (const item of isLines ? readJsonLines(bytes) : readJsonItems(bytes, shape, extras)) {
      if (paging && count === before) refuseRepeat(seen, `item ${JSON.stringify({ ...item, line: 0 })}`);
      count += 1;
      yield { ...item, line: before + item.line };
    }
    if (!paging) return;
    const total = totalOf(extras.get(paging.totalField));
    // An item that goes from an earlier page shifts another out of sight.
    if (paging.by === 'offset' && totals.add(total).size > 1)
      fetcher.doubt ??= 'The list changed while it was read.';
    const hasMore = count > before && count < (total ?? Infinity);
    const next = paging.by === 'token' ? textOf(extras.get(paging.field)) : hasMore && String(count);
    if (!next) {
      if (count < (total ?? 0)) throw new SourceUnreadable(`The pages end after ${count} of ${total} items.`);
      return;
    }
    refuseRepeat(seen, `next ${next}`);
    url.searchParams.set(paging.parameter, next);
  }
  throw new SourceUnreadable(`The source has more than ${MAX_PAGES} pages.`);
}

const fieldsOf = (paging: Paging) => [paging.totalField, ...(paging.by === 'token' ? [paging.field] : [])];

const textOf = (value: unknown) =>
  typeof value === 'number' || typeof value === 'string' ? String(value) : '';

/** JSON that is made from Protocol Buffers has its long integers as text. */
const totalOf = (value: unknown) => (/^\d+$/.test(textOf(value)) ? Number(value) : undefined);

function refuseRepeat(seen: Set<string>, mark: string): void {
  const digest = hash('sha256', mark);
  if (seen.has(digest))
    throw new SourceUnreadable('The source gave the same page twice. Check its `paging`.');
  seen.add(digest);
}
