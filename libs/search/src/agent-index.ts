import { LRUCache } from 'lru-cache';
import { isWorking, NOT_WORKING_STATUSES, Problem } from '@app/base';
import { type Agent, audienceOf, EVERYONE, type Health, sees, seesAll, type Viewer } from '@app/registry';
import { AgentTable } from './agents/agent-table.js';
import { lookupValuesOf } from './agents/filter-values.js';
import { IndexedAgent } from './agents/indexed-agent.js';
import { AgentVectors } from './meaning/agent-vectors.js';
import { TaughtIndex, type TaughtNeed } from './needs/taught-index.js';
import { FacetCounts, rankedFacets } from './query/facets.js';
import { FilterMatch, traitsFilter } from './query/filter-match.js';
import { FilteredAgents } from './query/filtered-agents.js';
import { MeaningMatch } from './query/meaning-match.js';
import { pageByKey, pageByMark, type ResultPage } from './query/paging.js';
import { matchedSkills, Ranking, scoreOf, stepOf } from './query/ranking.js';
import { HybridRelevance, type Relevance } from './query/relevance.js';
import { TaughtRelevance } from './query/taught-relevance.js';
import { agentsNamed, WordMatch } from './query/word-match.js';
import { resultsOf, type Summary } from './results-json.js';
import { type Facets, searchKey, type SearchMode, type SearchQuery, type SearchResults } from './schemas.js';
import { MaxHeap } from './smallest.js';
import { withoutFrame } from './text/frames.js';
import { AgentRows } from './words/agent-rows.js';
import { type VisibleAgents, VisibleWords } from './words/visible-words.js';

export const MAX_HIDDEN_GOOD = 20;

interface Graded {
  slot: number;
  grade: number;
  /** Absent where there is no text to fit. */
  isGood?: boolean;
}

interface FoundAgents extends ResultPage<Graded> {
  total: number;
  /** How many of them are good fits, unless all are. */
  good?: number;
  facets: () => Facets;
}

/** Every listed agent, in memory, ready to be searched. It does no I/O. */
export class AgentIndex {
  readonly vectors = new AgentVectors();
  /** While this is set, searches are refused, so that no caller takes a part of the registry for the whole. */
  isLoading = false;
  private readonly slots = new Map<string, number>();
  private readonly spareSlots: number[] = [];
  private readonly table = new AgentTable();
  private readonly rows = new AgentRows();
  /** By id, since an agent may be taught before it is put here, and may come back after its removal. */
  private readonly needs = new Map<string, TaughtNeed[]>();
  private readonly taught = new TaughtIndex();
  /** Every name that an agent's audience has had. */
  private readonly audienceNames = new Set(EVERYONE);
  private readonly listings = new LRUCache<string, FilteredAgents>({ max: 16 });

  /** Adds an agent, or replaces the one with its id. Text that has not changed is not analysed again. */
  put(agent: Agent, audience = audienceOf(agent)): void {
    const entry = new IndexedAgent(agent);
    const known = this.slots.get(agent.id);
    const slot = known ?? this.spareSlots.pop() ?? this.table.bound;
    const textIsNew = known === undefined || this.table.at(slot).entry.textHash !== entry.textHash;
    const isOpen = sees(EVERYONE, audience);
    const isRevealed = isOpen && known !== undefined && !sees(EVERYONE, this.table.audience(slot));
    for (const name of audience) this.audienceNames.add(name);
    if (known !== undefined) {
      if (this.table.audience(slot).join() !== audience.join())
        for (const rows of [this.rows, this.taught.rows]) rows.forgetViewers();
      this.vacate(slot);
      if (textIsNew) this.forgetText(slot, agent.id);
      else if (isRevealed) this.rows.remove(slot);
    }
    this.slots.set(agent.id, slot);
    const lookupValues = lookupValuesOf(agent);
    this.table.fill(slot, agent, audience, entry, lookupValues);
    for (const listing of this.listings.values()) listing.join(slot);
    if (textIsNew || isRevealed) this.rows.add(slot, agent, isOpen);
    this.rows.addLookups(slot, lookupValues);
    this.vectors.expect(slot, agent);
    if (known === undefined) this.taught.set(slot, this.needs.get(agent.id) ?? []);
  }

  remove(id: string): void {
    const slot = this.slots.get(id);
    if (slot === undefined) return;
    this.slots.delete(id);
    this.vacate(slot);
    this.forgetText(slot, id);
    this.taught.set(slot, []);
    this.spareSlots.push(slot);
  }

  /** Replaces the needs that search has been taught should find this agent. */
  teach(id: string, needs: TaughtNeed[]): void {
    if (needs.length > 0) this.needs.set(id, needs);
    else this.needs.delete(id);
    const slot = this.slots.get(id);
    if (slot !== undefined) this.taught.set(slot, needs);
  }

  ids(): Iterable<string> {
    return this.slots.keys();
  }

  /** Records a check that left the status as it was. */
  noteCheck(id: string, health: Health): void {
    const slot = this.slots.get(id);
    if (slot !== undefined) this.table.at(slot).entry.noteCheck(health);
  }

  /** The text with its misspelt or unfinished words put right, where cards have the right ones. */
  respell(text: string, viewer?: Viewer): string {
    const visible = new VisibleWords(this.rows, this.visibleTo(viewer));
    return visible.respell(visible.finish(text));
  }

  /** A search goes from its filters to its words, to its meaning if that is given, to its order and its page. */
  search(
    query: SearchQuery,
    meaning?: Float32Array,
    mode: SearchMode = meaning ? 'hybrid' : 'keyword',
  ): SearchResults {
    if (this.isLoading) throw stillLoading();
    const { table, rows } = this;
    const filters = new FilterMatch(query, table, rows);
    using scores = new DisposableStack();
    const relevance = this.relevanceOf(query, meaning, scores);
    const { items, total, good = total, nextCursor, place, facets } = this.find(query, filters, relevance);

    const summary: Summary = { total, good, nextCursor, mode };
    if (query.facets) summary.facets = facets();
    if (query.facets && query.cursor) Object.assign(summary, place());
    if (!query.status && (query.facets || relevance)) {
      const notWorking = { ...query, status: NOT_WORKING_STATUSES, cursor: undefined };
      const hidden = new FilterMatch(notWorking, table, rows);
      if (query.facets) summary.hidden = this.find(notWorking, hidden, relevance).total;
      if (relevance)
        summary.hiddenGood = new Ranking(table, rows, relevance).countGoodFits(hidden, MAX_HIDDEN_GOOD);
    }
    const itemJson = ({ slot, grade, isGood = true }: Graded) => {
      const { entry } = table.at(slot);
      const replacedBy =
        entry.replacedBy && this.shows(entry.replacedBy, query.viewer) ? entry.replacedBy : null;
      const skills = matchedSkills(slot, rows, filters, relevance);
      return entry.toJson(
        { replacedBy, score: scoreOf(grade), fit: isGood ? 'good' : 'weak' },
        skills,
        query.registryUrl,
      );
    };
    return resultsOf(items.map(itemJson), summary);
  }

  /**
   * The ids of the working agents that a caller could be sent to unseen, copies included, the best first.
   * It may stop once it has `enough`.
   */
  goodFits(query: SearchQuery, meaning?: Float32Array, enough = Infinity): string[] {
    if (this.isLoading) throw stillLoading();
    const { table, rows } = this;
    const filters = new FilterMatch({ ...query, status: query.status?.filter(isWorking) }, table, rows);
    using scores = new DisposableStack();
    const relevance = this.relevanceOf(query, meaning, scores);
    const fitting = relevance
      ? new Ranking(table, rows, relevance).rankedGoodFits(filters)
      : this.firstAdmitted(filters, enough);
    return fitting
      .sort((a, b) => a.key - b.key || (table.prefers(a.slot, b.slot) ? -1 : 1))
      .map(({ slot }) => table.at(slot).entry.id);
  }

  /** Whether `q` is the name, domain or skill id of an agent that passes the filters. */
  isNamed(query: SearchQuery): boolean {
    const { table, rows } = this;
    const named = agentsNamed(
      withoutFrame(query.q ?? ''),
      new VisibleWords(rows, this.visibleTo(query.viewer)),
    );
    if (named.length === 0) return false;
    return named.some(new FilterMatch(query, table, rows).admits);
  }

  /** In no order: the first `count`, and any copies of the last. */
  private firstAdmitted(filters: FilterMatch, count: number): { slot: number; key: number }[] {
    const { table } = this;
    const kept = new MaxHeap(Math.min(count, table.bound));
    const found: { slot: number; key: number }[] = [];
    let last = Infinity;
    for (const slot of filters.candidates ?? table.slots()) {
      if (!filters.admits(slot)) continue;
      const key = table.sortKey(slot, stepOf(filters.grade(slot)));
      if (key <= last) found.push({ slot, key });
      if (key < last) last = kept.replaceLargest(key, slot);
    }
    return found.filter(({ key }) => key <= last);
  }

  /** Absent for a viewer from whom nothing is hidden. */
  private visibleTo(viewer = EVERYONE): VisibleAgents | undefined {
    if (this.audienceNames.size === EVERYONE.length || seesAll(viewer)) return undefined;
    return {
      key: this.namesOf(viewer).join(),
      sees: this.table.passing(({ audience }) => sees(viewer, audience)),
    };
  }

  /** Only the names that make a difference, so that callers who see the same share what is kept for them. */
  private namesOf(viewer = EVERYONE): Viewer {
    return viewer.filter((name) => this.audienceNames.has(name));
  }

  private shows(id: string, viewer = EVERYONE): boolean {
    const slot = this.slots.get(id);
    return slot !== undefined && sees(viewer, this.table.audience(slot));
  }

  /** It may be used until `scores` is disposed of. */
  private relevanceOf(
    { q, viewer }: SearchQuery,
    meaning: Float32Array | undefined,
    scores: DisposableStack,
  ): Relevance | undefined {
    if (!q) return undefined;
    const { rows, taught } = this;
    const agents = this.visibleTo(viewer);
    const visible = new VisibleWords(rows, agents);
    const unframed = withoutFrame(q);
    // A name may look like a frame: "Agent for Good".
    const text = unframed !== q && agentsNamed(q, visible).length > 0 ? q : unframed;
    const words = scores.use(new WordMatch(text, visible, { completes: true }));
    const byCards = meaning
      ? new HybridRelevance(words, new MeaningMatch(meaning, this.vectors, rows))
      : words;
    return taught.isEmpty
      ? byCards
      : new TaughtRelevance(byCards, taught.match(unframed, meaning, scores, agents));
  }

  private find(query: SearchQuery, filters: FilterMatch, relevance?: Relevance): FoundAgents {
    if (relevance) return this.rank(query, filters, relevance);
    const { candidates } = filters;
    return candidates ? this.browse(query, filters, candidates) : this.browseAll(query);
  }

  private rank(query: SearchQuery, filters: FilterMatch, relevance: Relevance): FoundAgents {
    const { table } = this;
    const ranking = new Ranking(table, this.rows, relevance);
    const best = (admitted: FilterMatch, lastKey?: number) =>
      ranking.best(admitted, lastKey).filter(({ isGood }) => isGood || !query.fit);
    const { results, ...page } = pageByMark(
      query,
      (lastKey) => best(filters, lastKey),
      ({ slot }) => table.copyKey(slot) >>> 0,
    );
    const facets = () => rankedFacets({ table, rows: this.rows, relevance, query, results, search: best });
    return { ...page, total: results.length, good: results.filter(({ isGood }) => isGood).length, facets };
  }

  private browse(query: SearchQuery, filters: FilterMatch, candidates: Iterable<number>): FoundAgents {
    const { table } = this;
    const slots = table.select(candidates, filters.admits);
    // A grade is 0.5 or 1 here, which leaves a key room for the whole copy key: it is unique, as a cursor must be.
    const keys = new Float64Array(slots.length);
    for (let at = 0; at < slots.length; at++)
      keys[at] = table.sortKey(slots[at]!, 2 * filters.grade(slots[at]!));
    const { items, ...page } = pageByKey(query, keys);
    return {
      ...page,
      items: items.map((at) => ({ slot: slots[at]!, grade: filters.grade(slots[at]!) })),
      total: slots.length,
      facets: () => new FacetCounts(table, slots, filters.admits).commonest(query),
    };
  }

  private browseAll(query: SearchQuery): FoundAgents {
    const viewer = this.namesOf(query.viewer);
    const key = `${viewer.join()} ${searchKey(query)}`;
    const listing =
      this.listings.get(key) ?? new FilteredAgents(this.table, traitsFilter({ ...query, viewer }));
    this.listings.set(key, listing);
    const { items, ...page } = pageByKey(query, listing.keys);
    return {
      ...page,
      items: items.map((slot) => ({ slot, grade: 1 })),
      total: listing.total,
      facets: () => listing.facets.commonest(query),
    };
  }

  private forgetText(slot: number, id: string): void {
    this.rows.remove(slot);
    this.vectors.remove(slot, id);
  }

  private vacate(slot: number): void {
    for (const listing of this.listings.values()) listing.leave(slot);
    this.table.vacate(slot);
    this.rows.removeLookups(slot);
  }
}

function stillLoading(): Problem {
  return new Problem({
    status: 503,
    code: 'search-loading',
    detail: 'This replica has just started, and is still loading its search index.',
    fix: 'Ask again in a few seconds, or send requests only to replicas whose /readyz answers 200.',
    retryAfterSeconds: 2,
  });
}
