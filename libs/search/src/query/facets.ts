import { type AgentTable, MAX_FACET_VALUE_CHARS } from '../agents/agent-table.js';
import { FACETS, type FacetName, type FilterValues } from '../filters.js';
import type { Facets, SearchQuery } from '../schemas.js';
import type { AgentRows } from '../words/agent-rows.js';
import { equals, FilterMatch, interfaceTest } from './filter-match.js';
import { FIRST_CANDIDATES, MAX_RANKED_RESULTS, type Ranked } from './ranking.js';
import type { Relevance } from './relevance.js';

const DEFAULT_LIMIT = 20;

type Facet = (typeof FACETS)[number];
type Counted = Facets[FacetName][number];

/**
 * For each value of each facet, how many of a search's results are left once it is chosen. A result has the values
 * of all its copies that match the search, since a filter for any one of those finds it.
 */
export class FacetCounts {
  /** By the ids of the copies' traits, joined where there are several. */
  private readonly byTraits = new Map<number | string, number>();
  /** For the facets that have many values: by lookup key, and by any spelling that is not the key's own. */
  private readonly byKey = new Map(FACETS.map(({ name }) => [name, new Map<string, number>()]));
  private readonly spellingsByKey = new Map<string, Map<string, number>>();
  /** Until the next change, since finding them takes a pass over every value. */
  private lastLookups?: { limit: number; values: Map<FacetName, Counted[]> };

  /** `slots` are the results, and `matches` tells which of their copies could stand in for them. */
  constructor(
    private readonly table: AgentTable,
    slots: Iterable<number>,
    matches: (slot: number) => boolean,
  ) {
    for (const slot of slots) this.count(table.copiesOf(slot, matches), 1);
  }

  /** Counts one result in or out, given its matching copies. */
  count(copies: number[], change: number): void {
    if (copies.length === 0) return;
    this.lastLookups = undefined;
    const { table } = this;
    const traitsIds = copies.map((slot) => table.traitsId(slot));
    add(
      this.byTraits,
      copies.length > 1 ? [...new Set(traitsIds)].sort((a, b) => a - b).join() : traitsIds[0]!,
      change,
    );
    // One agent has each key once.
    const counted = copies.length > 1 ? new Set<string>() : undefined;
    for (const slot of copies) {
      for (const id of table.facetValueIds.get(slot)) {
        const { facet, key, value } = table.facetValues.get(id);
        if (value !== plainSpelling(key)) this.countSpelling(key, value, change);
        if (!counted?.has(key)) add(this.byKey.get(facet)!, key, change);
        counted?.add(key);
      }
    }
  }

  /**
   * Where the results are only the best of more, a narrower search finds further ones. Then `totalOf` has to say
   * how many, given that search and how many of these results it has.
   */
  commonest(
    query: SearchQuery,
    totalOf: (narrowed: SearchQuery, known: number) => number = (_, known) => known,
  ): Facets {
    const limit = query.facetLimit ?? DEFAULT_LIMIT;
    const lookups = this.commonestLookups(limit);
    const valuesOf = (facet: Facet) =>
      ('fields' in facet ? lookups.get(facet.name)! : this.commonestTraits(facet, query, limit))
        .filter(({ value }) => facet.schema.safeParse(value).success)
        .map(({ value, count }) => ({ value, count: totalOf(choosing(query, facet, value), count) }))
        .filter(({ count }) => count > 0)
        .sort(commonestFirst);
    return Object.fromEntries(FACETS.map((facet) => [facet.name, valuesOf(facet)])) as Facets;
  }

  private commonestLookups(limit: number): Map<FacetName, Counted[]> {
    if (this.lastLookups?.limit !== limit) {
      const values = Array.from(
        this.byKey,
        ([facet, counts]) => [facet, commonestOf(counts, limit).map((key) => this.spelt(key))] as const,
      );
      this.lastLookups = { limit, values: new Map(values) };
    }
    return this.lastLookups.values;
  }

  /** Of a value's spellings, such as `PDF` and `pdf`, the commonest is shown. */
  private spelt({ value: key, count }: Counted): Counted {
    const others = Array.from(this.spellingsByKey.get(key) ?? [], ([value, times]) => ({
      value,
      count: times,
    }));
    const plain = { value: plainSpelling(key), count: count - sumOf(others) };
    return { value: [plain, ...others].sort(commonestFirst)[0]!.value, count };
  }

  private countSpelling(key: string, value: string, change: number): void {
    const spellings = this.spellingsByKey.get(key) ?? new Map<string, number>();
    add(spellings, value, change);
    if (spellings.size > 0) this.spellingsByKey.set(key, spellings);
    else this.spellingsByKey.delete(key);
  }

  private commonestTraits(facet: Facet, query: FilterValues, limit: number): Counted[] {
    const passes = interfaceTest(query);
    const valuesOf = (id: number): string[] => {
      const { agent, interfaces } = this.table.traits.get(id);
      return agent[facet.name] ?? distinct(interfaces.filter(passes), (offered) => offered[facet.name]!);
    };
    const kinds: { values: string[]; count: number }[] = [];
    this.byTraits.forEach((count, ids) => {
      const values = typeof ids === 'number' ? valuesOf(ids) : distinct(ids.split(',').map(Number), valuesOf);
      kinds.push({ values, count });
    });
    const counts = new Map<string, number>();
    for (const { values, count } of kinds)
      for (const value of values) if (value.length <= MAX_FACET_VALUE_CHARS) add(counts, value, count);

    // Another value of such a filter would start a different search, of which these results say nothing.
    const given = facet.takes === 'all' || facet.takes === 'any' ? undefined : query[facet.name];
    const offered =
      given === undefined ? commonestOf(counts, limit).map(({ value }) => value) : [String(given)];
    // A filter may find more than its own value: `image/png` finds `image/*`.
    return offered.map((value) => {
      const matches = (('matches' in facet && facet.matches) || equals)(value);
      const alike = [...counts.keys()].filter(matches);
      if (alike.length === 1) return { value, count: counts.get(alike[0]!)! };
      return { value, count: sumOf(kinds.filter(({ values }) => values.some(matches))) };
    });
  }
}

interface RankedSearch {
  table: AgentTable;
  rows: AgentRows;
  relevance: Relevance;
  query: SearchQuery;
  results: Ranked[];
  /** Gives the results of the same text under other filters. */
  search(this: void, filters: FilterMatch): Ranked[];
}

/** The facets of a search with a text. Its results are only the best, so each value has to be counted anew. */
export function rankedFacets({ table, rows, relevance, query, results, search }: RankedSearch): Facets {
  // Searching again is always right. The rest only spares that work, where the answer is sure to be the same.
  const totalOf = (narrowed: SearchQuery, known: number): number => {
    // Which fits are good depends on the other results.
    if (query.fit) return search(new FilterMatch(narrowed, table, rows)).length;
    if (known >= MAX_RANKED_RESULTS) return MAX_RANKED_RESULTS;
    if (relevance.findsAll && results.length < MAX_RANKED_RESULTS) return known;
    const filters = new FilterMatch(narrowed, table, rows);
    const [slots, found] = [new Set<number>(), new Set<number>()];
    const isFull = relevance.someMatch(FIRST_CANDIDATES, filters, (slot) => {
      slots.add(slot);
      return found.add(table.copyKey(slot)).size === MAX_RANKED_RESULTS;
    });
    // A search looks further only if copies have used up its candidates.
    return isFull || slots.size < FIRST_CANDIDATES ? found.size : search(filters).length;
  };

  const { admits } = new FilterMatch(query, table, rows);
  const slots = results.map(({ slot }) => slot);
  const matches = (slot: number) => admits(slot) && relevance.of(slot) > 0;
  return new FacetCounts(table, slots, matches).commonest(query, totalOf);
}

/** The search with a value chosen: as a further one where an agent must have all, and otherwise as the only one. */
function choosing(query: SearchQuery, { name, takes, schema }: Facet, value: string): SearchQuery {
  const chosen = takes === 'all' ? [...((query[name] ?? []) as string[]), value] : schema.parse(value);
  return { ...query, [name]: chosen };
}

/** The value as a `lookupKey` has it, which is how nearly all hosts and most tags are spelt. */
const plainSpelling = (key: string) => key.slice(key.indexOf(':') + 1);

const sumOf = (counted: { count: number }[]) => counted.reduce((sum, { count }) => sum + count, 0);

function distinct<Owner>(owners: Owner[], valuesOf: (owner: Owner) => string[]): string[] {
  return owners.length === 1 ? valuesOf(owners[0]!) : [...new Set(owners.flatMap(valuesOf))];
}

function add<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count === 0) counts.delete(key);
  else counts.set(key, count);
}

/** Ties go by the value, so that every replica keeps the same ones. */
const commonestFirst = (a: Counted, b: Counted) => b.count - a.count || (a.value < b.value ? -1 : 1);

/** There may be too many values to sort them all. */
function commonestOf(counts: Map<string, number>, limit: number): Counted[] {
  let kept: Counted[] = [];
  let toBeat: Counted | undefined;
  const best = () => kept.sort(commonestFirst).slice(0, limit);
  counts.forEach((count, value) => {
    if (toBeat && commonestFirst(toBeat, { value, count }) < 0) return;
    if (kept.push({ value, count }) < 2 * limit) return;
    kept = best();
    toBeat = kept.at(-1);
  });
  return best();
}
