import { crc32 } from 'node:zlib';
import { siteOf, STATUSES } from '@app/base';
import type { Agent, Audience } from '@app/registry';
import { Lists, withRoom } from '../columns.js';
import { FACETS, type FacetName } from '../filters.js';
import { Lexicon } from '../words/lexicon.js';
import { COPY_KEY_BYTES, copyRankOf } from './copies.js';
import { type LookupValue, type Traits, traitsOf } from './filter-values.js';
import type { IndexedAgent } from './indexed-agent.js';

interface Held {
  entry: IndexedAgent;
  preference: string;
}

interface FacetValue {
  facet: FacetName;
  value: string;
  /** Shared by all spellings of the value. */
  key: string;
}

/** A longer value is left out of facets, since a part of it would be no use as a filter. Any host name fits. */
export const MAX_FACET_VALUE_CHARS = 256;

const COPY_KEY_BOUND = 2 ** (8 * COPY_KEY_BYTES);
const FACETS_BY_FIELD = new Map(
  FACETS.flatMap((facet) => ('fields' in facet ? [[facet.fields[0], facet.name]] : [])),
);
const VACANT = -1;
const [UNTESTED, PASSES, FAILS] = [0, 1, 2];

/**
 * The agents, each in a numbered slot. What a search reads of every candidate is in typed columns;
 * objects are touched only for copies and the page itself.
 */
export class AgentTable {
  readonly traits = new Interner<Traits>();
  /** Of the facets that have many values, each spelling apart. */
  readonly facetValues = new Interner<FacetValue>();
  /** By slot. */
  readonly facetValueIds = new Lists();
  private readonly held: (Held | undefined)[] = [];
  private traitsIds = new Int32Array(0);
  private statusRanks = new Uint8Array(0);
  private siteKeys = new Int32Array(0);
  private copyKeys = new Float64Array(0);
  /** By slot. Each group of copies is a ring, and an agent with no copies leads to itself. */
  private nextCopies = new Int32Array(0);
  /** The slot of one agent in each ring. */
  private readonly ringsByCopyKey = new Map<number, number>();

  /** Every slot is below this. */
  get bound(): number {
    return this.held.length;
  }

  /** Vacant ones too. */
  slots(): Iterable<number> {
    return this.held.keys();
  }

  /** The slot must be vacant. */
  fill(
    slot: number,
    agent: Agent,
    audience: Audience,
    entry: IndexedAgent,
    lookupValues: LookupValue[][],
  ): void {
    const traits = traitsOf(agent, audience);
    const { key, preference } = copyRankOf(agent);
    this.held[slot] = { entry, preference };
    this.makeRoom();
    this.facetValueIds.set(slot, this.holdFacetValues(lookupValues));
    this.traitsIds[slot] = this.traits.hold(JSON.stringify(traits), traits);
    this.statusRanks[slot] = STATUSES.indexOf(agent.health.status) + (agent.deprecated ? STATUSES.length : 0);
    this.siteKeys[slot] = crc32(agent.team ? agent.id : siteOf(agent.host));
    this.copyKeys[slot] = key;
    this.joinCopies(slot);
  }

  vacate(slot: number): void {
    for (const id of this.facetValueIds.get(slot)) this.facetValues.release(id);
    this.traits.release(this.traitsId(slot));
    this.leaveCopies(slot);
    this.traitsIds[slot] = VACANT;
    this.held[slot] = undefined;
  }

  at(slot: number): Held {
    return this.held[slot]!;
  }

  traitsId(slot: number): number {
    return this.traitsIds[slot]!;
  }

  audience(slot: number): Audience {
    return this.traits.get(this.traitsId(slot)).audience;
  }

  /** Zero for `live`, higher for each worse status, and higher still for a deprecated agent. */
  statusRank(slot: number): number {
    return this.statusRanks[slot]!;
  }

  isDeprecated(slot: number): boolean {
    return this.statusRank(slot) >= STATUSES.length;
  }

  /**
   * Equal for the agents of one site, and almost never for others. A team's agent counts as a site of its own: the
   * organisation vouches for it, however many others follow the same template.
   */
  siteKey(slot: number): number {
    return this.siteKeys[slot]!;
  }

  copyKey(slot: number): number {
    return this.copyKeys[slot]!;
  }

  /** One number that sorts by `step` of score from high to low, then by status, then by copy key. */
  sortKey(slot: number, step: number): number {
    return this.firstKey(step) + this.statusRank(slot) * COPY_KEY_BOUND + this.copyKey(slot);
  }

  /** No agent with this step of score sorts before it. */
  firstKey(step: number): number {
    return -step * 2 * STATUSES.length * COPY_KEY_BOUND;
  }

  hasCopies(slot: number): boolean {
    return this.nextCopy(slot) !== slot;
  }

  /** Whether, of two copies, the first is more likely the original. */
  prefers(slot: number, other: number): boolean {
    return this.at(slot).preference < this.at(other).preference;
  }

  /** Of an agent and its copies, the preferred one among those that qualify. */
  preferredCopy(slot: number, qualifies: (slot: number) => boolean): number | undefined {
    let preferred: number | undefined;
    let copy = slot;
    do {
      if ((preferred === undefined || this.prefers(copy, preferred)) && qualifies(copy)) preferred = copy;
      copy = this.nextCopy(copy);
    } while (copy !== slot);
    return preferred;
  }

  /** Of an agent and its copies, those that qualify. */
  copiesOf(slot: number, qualifies: (slot: number) => boolean): number[] {
    const copies = [slot];
    for (let copy = this.nextCopy(slot); copy !== slot; copy = this.nextCopy(copy)) copies.push(copy);
    return copies.filter(qualifies);
  }

  /** For one search: tells whether an agent's traits pass the filter, which is asked once about each kind. */
  passing(filter: (traits: Traits) => boolean): (slot: number) => boolean {
    const { traitsIds } = this;
    const verdicts = new Uint8Array(this.traits.bound);
    return (slot) => {
      const traitsId = traitsIds[slot]!;
      if (traitsId === VACANT) return false;
      if (verdicts[traitsId] === UNTESTED)
        verdicts[traitsId] = filter(this.traits.get(traitsId)) ? PASSES : FAILS;
      return verdicts[traitsId] === PASSES;
    };
  }

  /** The candidates that pass, with only the preferred one of any copies. */
  select(candidates: Iterable<number>, passes: (slot: number) => boolean): number[] {
    const selected = [];
    const preferredByCopyKey = new Map<number, number>();
    for (const slot of candidates) {
      if (!passes(slot)) continue;
      if (this.hasCopies(slot)) {
        const rival = preferredByCopyKey.get(this.copyKey(slot));
        if (rival === undefined || this.prefers(slot, rival))
          preferredByCopyKey.set(this.copyKey(slot), slot);
      } else selected.push(slot);
    }
    for (const slot of preferredByCopyKey.values()) selected.push(slot);
    return selected;
  }

  private holdFacetValues(lookupValues: LookupValue[][]): number[] {
    const distinct = new Map<string, FacetValue>();
    for (const row of lookupValues) {
      for (const { field, value, key } of row) {
        const facet = FACETS_BY_FIELD.get(field);
        if (facet && value.length <= MAX_FACET_VALUE_CHARS) distinct.set(key, { facet, value, key });
      }
    }
    return Array.from(distinct.values(), (one) => this.facetValues.hold(`${one.facet}:${one.value}`, one));
  }

  /** Leads through all of an agent's copies and back to itself. */
  private nextCopy(slot: number): number {
    return this.nextCopies[slot]!;
  }

  private joinCopies(slot: number): void {
    const member = this.ringsByCopyKey.get(this.copyKey(slot)) ?? slot;
    this.ringsByCopyKey.set(this.copyKey(slot), member);
    this.nextCopies[slot] = this.nextCopy(member);
    this.nextCopies[member] = slot;
  }

  private leaveCopies(slot: number): void {
    let previous = slot;
    while (this.nextCopy(previous) !== slot) previous = this.nextCopy(previous);
    this.nextCopies[previous] = this.nextCopy(slot);
    if (previous === slot) this.ringsByCopyKey.delete(this.copyKey(slot));
    else this.ringsByCopyKey.set(this.copyKey(slot), previous);
  }

  private makeRoom(): void {
    this.nextCopies = withRoom(this.nextCopies, this.bound);
    this.traitsIds = withRoom(this.traitsIds, this.bound);
    this.statusRanks = withRoom(this.statusRanks, this.bound);
    this.siteKeys = withRoom(this.siteKeys, this.bound);
    this.copyKeys = withRoom(this.copyKeys, this.bound);
  }
}

/** Gives all values with one key the same small number, for as long as anyone holds it. */
class Interner<T> {
  private readonly keys = new Lexicon();
  private readonly values: (T | undefined)[] = [];
  private holders = new Int32Array(0);

  /** Every number is below this. */
  get bound(): number {
    return this.keys.bound;
  }

  /** The first value given for a key stands for all. */
  hold(key: string, value: T): number {
    const id = this.keys.idOf(key);
    if (id >= this.holders.length) this.holders = withRoom(this.holders, id + 1);
    if (this.holders[id]!++ === 0) this.values[id] = value;
    return id;
  }

  release(id: number): void {
    if (--this.holders[id]! > 0) return;
    this.keys.drop(id);
    this.values[id] = undefined;
  }

  get(id: number): T {
    return this.values[id]!;
  }
}
