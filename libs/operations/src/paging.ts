import { z } from 'zod';
import { limit } from './parameters.js';

export const BAD_CURSOR = 'Expected the `nextCursor` of an earlier page';

export interface Page<Item> {
  items: Item[];
  total: number;
  nextCursor: string | null;
}

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({
    items: z.array(item),
    total: z.int(),
    nextCursor: z.string().nullable().describe('Pass as `cursor` for the next page; null on the last.'),
  });

/** The parameters of a list that is in the order of its items' UUIDs. */
export const idPaging = {
  limit,
  cursor: z.uuid(BAD_CURSOR).optional().describe('The `nextCursor` of the page before.'),
};

/** The schemas of an operation that gives such a list, and has no filter. */
export const listOf = <Item extends z.ZodType>(item: Item) => ({
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(item),
});

/** Items in the order of their ids. A cursor is the id of the last one that was given. */
interface Pageable<Item, Filter extends unknown[]> {
  page(cursor: string | undefined, limit: number, ...filter: Filter): Promise<Item[]>;
  count(...filter: Filter): Promise<number>;
}

export async function readPage<Item extends { id: string }, Filter extends unknown[]>(
  store: Pageable<Item, Filter>,
  { limit, cursor }: { limit: number; cursor?: string },
  ...filter: Filter
): Promise<Page<Item>> {
  // One item more tells whether there is a next page.
  const [found, total] = await Promise.all([
    store.page(cursor, limit + 1, ...filter),
    store.count(...filter),
  ]);
  const items = found.slice(0, limit);
  return { items, total, nextCursor: found.length > limit ? (items.at(-1)?.id ?? null) : null };
}
