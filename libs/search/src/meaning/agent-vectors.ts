import type { Agent } from '@app/registry';
import { Lists, withRoom } from '../columns.js';
import { packed, type PackedVectors } from '../embedding/vector.js';
import type { StoredVectors } from '../embedding/vector-store.js';
import { AlikeAgents, type SignRows } from './alike-agents.js';
import { SignIndex } from './sign-index.js';

const FREE = -1;

/** The version of an agent whose vectors are wanted. */
interface Version {
  slot: number;
  changedAt: string;
  rowCount: number;
}

/** The vectors of the agents that have them, and which agents do not. */
export class AgentVectors implements SignRows {
  /** Agents that came or changed since their vectors were last looked for. */
  readonly toFetch = new Set<string>();
  /** The fingerprint of the encoder whose vectors these are. */
  model?: string;
  rowCount = 0;
  readonly rowsBySlot = new Lists();
  private readonly versions = new Map<string, Version>();
  private readonly awaited = new Set<string>();
  private readonly held: (PackedVectors | undefined)[] = [];
  private signs?: SignIndex;
  private slots = new Int32Array(0);
  private readonly freeRows: number[] = [];

  get lackingCount(): number {
    return this.awaited.size;
  }

  isLacking(id: string): boolean {
    return this.awaited.has(id);
  }

  /** Notes an agent's latest version. Any vectors that it has are taken to fit it still. */
  expect(slot: number, { id, changedAt, skills }: Agent): void {
    if (this.versions.get(id)?.changedAt === changedAt) return;
    this.versions.set(id, { slot, changedAt, rowCount: 1 + skills.length });
    if (!this.held[slot]) this.lookFor(id);
  }

  /** Drops the vectors of any other model. */
  useModel(model: string): void {
    if (model === this.model) return;
    this.model = model;
    for (const [id, { slot }] of this.versions) {
      this.release(slot);
      this.lookFor(id);
    }
    this.signs = undefined;
    this.rowCount = this.freeRows.length = 0;
  }

  /** Ignores vectors that are of another version than the one expected. */
  fill({ id, asOf, vectors }: StoredVectors): void {
    const version = this.versions.get(id);
    if (version?.changedAt === asOf && this.awaited.delete(id))
      this.hold(version.slot, vectors, version.rowCount);
  }

  remove(slot: number, id: string): void {
    this.versions.delete(id);
    this.awaited.delete(id);
    this.toFetch.delete(id);
    this.release(slot);
  }

  /** The slot must hold none yet. */
  hold(slot: number, vectors: Int8Array, rowCount: number): void {
    const signs = (this.signs ??= new SignIndex(vectors.length / rowCount));
    const rows = Array.from({ length: rowCount }, () => this.freeRows.pop() ?? this.rowCount++);
    this.slots = withRoom(this.slots, this.rowCount);
    rows.forEach((row, position) => {
      this.slots[row] = slot;
      signs.set(row, vectors, position);
    });
    // An array that is filled out of order would become a dictionary.
    while (this.held.length < slot) this.held.push(undefined);
    this.held[slot] = packed(vectors);
    this.rowsBySlot.set(slot, rows);
  }

  release(slot: number): void {
    if (!this.held[slot]) return;
    for (const row of this.rowsBySlot.get(slot)) {
      this.slots[row] = FREE;
      this.freeRows.push(row);
    }
    this.rowsBySlot.set(slot, []);
    this.held[slot] = undefined;
  }

  /** The agent's own vector and then each skill's, end to end. */
  of(slot: number): PackedVectors | undefined {
    return this.held[slot];
  }

  get slotBound(): number {
    return this.held.length;
  }

  slotOf(row: number): number | undefined {
    return this.slots[row] === FREE ? undefined : this.slots[row];
  }

  /** Absent while no agent has vectors. */
  alikeTo(query: Float32Array): AlikeAgents | undefined {
    return this.signs && new AlikeAgents(this.signs.compare(query), this);
  }

  private lookFor(id: string): void {
    this.awaited.add(id);
    this.toFetch.add(id);
  }
}
