import type { Page } from '@app/operations';
import type { Input, RestClient } from './rest-client.js';

const MAX_PAGE_SIZE = 100;

/** Up to `limit` items of a list as one page, however many requests that takes. */
export async function readPages<Item>(
  client: RestClient,
  path: string,
  query: Input,
  limit = Infinity,
): Promise<Page<Item>> {
  const read = (cursor: Input[string], wanted: number) =>
    client.call<Page<Item>>('GET', path, { ...query, cursor, limit: Math.min(wanted, MAX_PAGE_SIZE) });
  const all = await read(query.cursor, limit);
  // The change feed always has a next cursor, so an empty page ends a list too.
  for (let page = all; page.nextCursor && page.items.length > 0 && all.items.length < limit;) {
    page = await read(page.nextCursor, limit - all.items.length);
    all.items.push(...page.items);
    all.nextCursor = page.nextCursor;
  }
  return all;
}
