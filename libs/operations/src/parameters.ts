import { z } from 'zod';
import { RENDERINGS } from '@app/card';

export const DEFAULT_PAGE_SIZE = 20;
export const MAX_PAGE_SIZE = 100;
export const MAX_WAIT_SECONDS = 60;

/** In a query string, a number is text. */
export const numeric = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value),
    schema,
  );

export const agentId = z.string().describe("The agent's id.");

/** The input of an operation on one thing, such as an import, which takes its id and any `more`. */
export const byId = <More extends z.ZodRawShape = Record<never, never>>(
  thing: string,
  more = {} as More,
) => ({
  input: z.strictObject({ id: z.string().describe(`The ${thing}'s id.`), ...more }),
  example: { id: '019b7e52-1c00-7a3e-9d41-5f0c2b8e6a17' },
});

export const limit = numeric(z.int().min(1).max(MAX_PAGE_SIZE))
  .default(DEFAULT_PAGE_SIZE)
  .describe('The most items to return.');

export const wait = numeric(z.number().min(0).max(MAX_WAIT_SECONDS))
  .default(0)
  .describe('Seconds to wait for the crawl to finish.');

export const target = z.string().describe('A domain, or the URL of a site, card or endpoint.');

/** A short note that is shown again, in terminals too. */
export const label = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'Expected one line of text');

export const rendering = z.enum(RENDERINGS);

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

/** A date alone is its start in UTC. */
export const time = z
  .union(
    [z.iso.datetime({ offset: true }), z.iso.date()],
    'Expected an ISO 8601 date, or a time with its zone',
  )
  .transform((iso) => new Date(iso));
