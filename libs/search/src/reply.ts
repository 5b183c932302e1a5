import type { SearchItem, SearchResults } from './results.js';

const HELD = Symbol('held');

interface Reply extends SearchResults {
  [HELD]?: { itemsText: string; rest: object; items?: SearchItem[] };
}

/** One getter for all: V8 keeps a new one, and with it the whole reply, until its next full collection. */
const ITEMS = {
  enumerable: true,
  get(this: Required<Reply>) {
    const held = this[HELD];
    return (held.items ??= JSON.parse(held.itemsText) as SearchItem[]);
  },
};

/**
 * Results whose items are parsed only if someone reads them. The index holds items as JSON and REST sends JSON, and
 * going through objects in between would cost as much as the search.
 */
export function resultsOf(itemTexts: string[], rest: Omit<SearchResults, 'items'>): SearchResults {
  const reply = Object.defineProperty({}, 'items', ITEMS) as Reply;
  Object.defineProperty(reply, HELD, { value: { itemsText: `[${itemTexts.join()}]`, rest } });
  return Object.freeze(Object.assign(reply, rest));
}

/** What `JSON.stringify` gives, sooner. */
export function stringifyResults(results: Reply): string {
  const held = results[HELD];
  return held ? `{"items":${held.itemsText},${JSON.stringify(held.rest).slice(1)}` : JSON.stringify(results);
}
