import { STATUSES } from '@app/base';
import { EVERYONE, sees, type Viewer } from '@app/registry';
import type { AgentTable } from '../agents/agent-table.js';
import { interfaceValues, lookupKey, type Traits, type ValuesByFilter } from '../agents/filter-values.js';
import { FIELDS, FILTERS, type FilterValues, type OfferedInterface, type ValueMatcher } from '../filters.js';
import type { AgentRows } from '../words/agent-rows.js';

type FiltersAndViewer = FilterValues & { viewer?: Viewer };

/** Whether the agent in a slot passes a search's filters. */
export type Admits = (slot: number) => boolean;

/** Which agents a search may give. */
export interface Admitted {
  readonly admits: Admits;
  /** The only agents that can pass, where a filter looks values up. */
  readonly candidates?: readonly number[];
}

/** How well the filters pick out a skill: `skill` asks for its name, or it only has a tag that was asked for. */
const PICKED = { byName: 3, byTag: 2, not: 1 };

/** A condition that is looked up: an agent must have one of these keys. */
type Lookup = { key: string; pick: number }[];

/** The agents that lookups find, and by slot the best pick of each. It is zero for all others. */
interface Found {
  slots: number[];
  picks: Uint8Array;
}

/** The agents that pass one search's filters. */
export class FilterMatch implements Admitted {
  private readonly passesTraits: Admits;
  private readonly lookups: Lookup[];
  private lookedUp?: Found;

  constructor(
    private readonly query: FiltersAndViewer,
    private readonly table: AgentTable,
    private readonly rows: AgentRows,
  ) {
    this.passesTraits = table.passing(traitsFilter(query));
    this.lookups = lookupsOf(query);
  }

  readonly admits: Admits = (slot) => this.found?.picks[slot] !== 0 && this.passesTraits(slot);

  get candidates(): readonly number[] | undefined {
    return this.found?.slots;
  }

  /** Whether the test holds for any admitted agent. It may be asked twice about one, but is not after it has held. */
  some(test: (slot: number) => boolean): boolean {
    // A common tag has thousands of agents, of which the first few may do.
    if (this.lookups.length === 1) {
      const visit = (_: number, slot: number) => this.passesTraits(slot) && test(slot);
      return this.lookups[0]!.some(({ key }) => this.rows.forEachWithKey(key, visit));
    }
    for (const slot of this.candidates ?? this.table.slots())
      if (this.admits(slot) && test(slot)) return true;
    return false;
  }

  withAnyStatus(): FilterMatch {
    return new FilterMatch({ ...this.query, status: [...STATUSES] }, this.table, this.rows);
  }

  /** Of an admitted agent: 1, or 0.5 if it has what `skill` asks for only as a tag. */
  grade(slot: number): number {
    return this.query.skill && this.found?.picks[slot] !== PICKED.byName ? 0.5 : 1;
  }

  /** By row, how well the filters pick out each of an agent's skills. */
  picksOf(slot: number): Map<number, number> {
    const picks = new Map<number, number>();
    for (const { key, pick } of this.lookups.flat().filter((one) => one.pick !== PICKED.not))
      for (const row of this.rows.rowsWithKey(slot, key)) picks.set(row, Math.max(pick, picks.get(row) ?? 0));
    return picks;
  }

  /** The agents that every lookup finds. Absent if there is no lookup. */
  private get found(): Found | undefined {
    if (!this.lookedUp && this.lookups.length > 0)
      for (const lookup of this.lookups) this.lookedUp = this.lookUp(lookup, this.lookedUp);
    return this.lookedUp;
  }

  /** The agents that a lookup finds, among those that the earlier ones found. */
  private lookUp(lookup: Lookup, earlier?: Found): Found {
    const slots: number[] = [];
    const picks = new Uint8Array(this.table.bound);
    for (const { key, pick } of lookup) {
      this.rows.forEachWithKey(key, (_, slot) => {
        if (earlier?.picks[slot] === 0) return;
        if (picks[slot] === 0) slots.push(slot);
        picks[slot] = Math.max(pick, picks[slot]!, earlier?.picks[slot] ?? 0);
      });
    }
    return { slots, picks };
  }
}

/** Tells whether traits pass the filters that have few values, and may be seen. */
export function traitsFilter(query: FiltersAndViewer): (traits: Traits) => boolean {
  const [ofAgent, ofInterface] = [testsOf(query, 'ofAgent'), testsOf(query, 'ofInterface')];
  const { viewer = EVERYONE } = query;
  return ({ audience, agent, interfaces }) =>
    sees(viewer, audience) &&
    ofAgent.every((passes) => passes(agent)) &&
    (ofInterface.length === 0 || interfaces.some((values) => ofInterface.every((passes) => passes(values))));
}

/** Tells whether an interface passes the filters that are about interfaces. */
export function interfaceFilter(query: FilterValues): (offered: OfferedInterface) => boolean {
  const passes = interfaceTest(query);
  return (offered) => passes(interfaceValues(offered));
}

/** The same, given an interface's values. */
export function interfaceTest(query: FilterValues): (values: ValuesByFilter) => boolean {
  const tests = testsOf(query, 'ofInterface');
  return (values) => tests.every((passes) => passes(values));
}

/** What a query's filters ask for. Every condition must hold, by any one of its values. */
function conditionsOf(query: FilterValues) {
  return FILTERS.flatMap((filter) => {
    const given = query[filter.name] ?? filter.byDefault;
    if (given === undefined) return [];
    const values = [given].flat().map(String);
    return filter.takes === 'all'
      ? values.map((value) => ({ filter, anyOf: [value] }))
      : [{ filter, anyOf: values }];
  });
}

export const equals: ValueMatcher = (wanted) => (value) => value === wanted;

function testsOf(query: FilterValues, kind: 'ofAgent' | 'ofInterface') {
  return conditionsOf(query).flatMap(({ filter, anyOf }) => {
    if ('fields' in filter || !(kind in filter)) return [];
    const matchers = anyOf.map(filter.matches ?? equals);
    return (values: ValuesByFilter) => matchers.some((matches) => values[filter.name]!.some(matches));
  });
}

function lookupsOf(query: FilterValues): Lookup[] {
  return conditionsOf(query).flatMap(({ filter, anyOf }) => {
    if (!('fields' in filter)) return [];
    const keys = filter.fields.flatMap((field) => {
      // Where `skill` is given, it alone says which skills are wanted.
      const bySkill = field === FIELDS.skill ? PICKED.byName : PICKED.byTag;
      const pick = filter.name === 'skill' ? bySkill : query.skill ? PICKED.not : PICKED.byTag;
      return anyOf.map((value) => ({ key: lookupKey(field, value), pick }));
    });
    return [keys];
  });
}
