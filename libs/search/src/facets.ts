import type { AgentTable } from './agents/agent-table.js';
import type { Interner } from './agents/interner.js';
import type { Traits } from './agents/traits.js';
import { withRoom } from './column.js';
import type { FacetName, Facets } from './results.js';

const DEFAULT_LIMIT = 20;

type Facet = Facets[FacetName];

export function countFacets(table: AgentTable, slots: Iterable<number>, limit?: number): Facets {
  const tally = new Tally(table);
  for (const slot of slots) tally.count(slot, 1);
  return tally.facets(limit);
}

/** How many of some agents have each value of each filter. */
export class Tally {
  private traitCounts = new Int32Array(0);
  private hostCounts = new Int32Array(0);
  private tagCounts = new Int32Array(0);

  constructor(private readonly table: AgentTable) {}

  /** Counts an agent in or out. */
  count(slot: number, change: 1 | -1): void {
    const { table } = this;
    this.traitCounts = withRoom(this.traitCounts, table.traits.bound);
    this.hostCounts = withRoom(this.hostCounts, table.hosts.bound);
    this.tagCounts = withRoom(this.tagCounts, table.tags.bound);
    this.traitCounts[table.traitId(slot)]! += change;
    this.hostCounts[table.hostId(slot)]! += change;
    for (let at = 0; at < table.tagIds.lengthOf(slot); at++)
      this.tagCounts[table.tagIds.at(slot, at)]! += change;
  }

  facets(limit = DEFAULT_LIMIT): Facets {
    const { table } = this;
    const byTrait = (valuesOf: (traits: Traits) => string[]): Facet => {
      const counts = new Map<string, number>();
      this.traitCounts.forEach((count, traitId) => {
        if (count === 0) return;
        for (const value of new Set(valuesOf(table.traits.get(traitId)))) {
          counts.set(value, (counts.get(value) ?? 0) + count);
        }
      });
      return commonest(
        Array.from(counts, ([value, count]) => ({ value, count })),
        limit,
      );
    };

    return {
      status: byTrait(({ status }) => [status]),
      tag: byId(table.tags, this.tagCounts, limit),
      host: byId(table.hosts, this.hostCounts, limit),
      protocolVersion: byTrait(({ interfaces }) => interfaces.map(({ protocolVersion }) => protocolVersion)),
      binding: byTrait(({ interfaces }) => interfaces.map(({ binding }) => binding)),
      inputMode: byTrait(({ inputModes }) => inputModes),
      outputMode: byTrait(({ outputModes }) => outputModes),
      capability: byTrait(({ capabilities }) => capabilities),
      auth: byTrait(({ auth }) => auth),
      signed: byTrait(({ signed }) => [String(signed)]),
      ownerVerified: byTrait(({ ownerVerified }) => [String(ownerVerified)]),
    };
  }
}

function byId(values: Interner<string>, counts: Int32Array, limit: number): Facet {
  let facet: Facet = [];
  let least = 0;
  for (let id = 0; id < counts.length; id++) {
    if (counts[id]! <= least) continue;
    if (facet.push({ value: values.get(id), count: counts[id]! }) < 2 * limit) continue;
    facet = commonest(facet, limit);
    least = facet.at(-1)!.count;
  }
  return commonest(facet, limit);
}

function commonest(facet: Facet, limit: number): Facet {
  return facet.sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1)).slice(0, limit);
}
