import { z } from 'zod';
import { BAD_CURSOR, limit } from './parameters.js';

/** The parameters of a list that is in the order of its items' UUIDs. */
export const idPaging = {
  limit,
  cursor: z.uuid(BAD_CURSOR).optional().describe('The `nextCursor` of the page before.'),
};

/** One page of such a list. `read` is asked for one item more than `limit`, to tell whether a next page exists. */
export async function readPage<Item extends { id: string }>(
  { limit, cursor }: { limit: number; cursor?: string },
  read: (afterId: string | undefined, limit: number) => Promise<Item[]>,
  count: Promise<number>,
): Promise<{ items: Item[]; total: number; nextCursor: string | null }> {
  const [found, total] = await Promise.all([read(cursor, limit + 1), count]);
  const items = found.slice(0, limit);
  return { items, total, nextCursor: found.length > limit ? (items.at(-1)?.id ?? null) : null };
}
