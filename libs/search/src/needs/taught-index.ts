import { lookupKey } from '../agents/filter-values.js';
import { quantise } from '../embedding/vector.js';
import { FIELDS } from '../filters.js';
import { AgentVectors } from '../meaning/agent-vectors.js';
import { MeaningMatch } from '../query/meaning-match.js';
import { HybridRelevance } from '../query/relevance.js';
import type { TaughtMatch } from '../query/taught-relevance.js';
import { TUNING } from '../query/tuning.js';
import { WordMatch } from '../query/word-match.js';
import { withoutFrame } from '../text/frames.js';
import { AgentRows } from '../words/agent-rows.js';
import { type VisibleAgents, VisibleWords } from '../words/visible-words.js';

export interface TaughtNeed {
  text: string;
  /** Of the text as a search would be embedded. Absent until it is. */
  vector?: Int8Array;
}

/**
 * The taught needs, kept apart from the cards so that no result, count or spelling shows them. An agent's needs are
 * indexed as a second card under its slot: each need is a skill, and their mean stands for the description.
 */
export class TaughtIndex {
  readonly rows = new AgentRows();
  private vectors = new AgentVectors();
  /** Of the vectors, which are all by the model that embedded a need last. */
  private dimensions = 0;
  private readonly slots = new Set<number>();

  get isEmpty(): boolean {
    return this.slots.size === 0;
  }

  /** It may be used until `scores` is disposed of. */
  match(
    text: string,
    meaning: Float32Array | undefined,
    scores: DisposableStack,
    agents?: VisibleAgents,
  ): TaughtMatch {
    const words = scores.use(new WordMatch(text, new VisibleWords(this.rows, agents)));
    const has = (slot: number) => this.slots.has(slot);
    const needCount = (slot: number) => this.rows.skillCount(slot);
    const scale = words.knownShare * (meaning ? 1 : TUNING.taughtWordsScale);
    if (meaning?.length !== this.dimensions) return { relevance: words, scale, has, needCount };
    const relevance = new HybridRelevance(words, new MeaningMatch(meaning, this.vectors, this.rows));
    return { relevance, scale: 1, has, needCount };
  }

  set(slot: number, needs: TaughtNeed[]): void {
    if (this.slots.delete(slot)) {
      this.rows.removeLookups(slot);
      this.rows.remove(slot);
      this.vectors.release(slot);
    }
    if (needs.length === 0) return;
    this.slots.add(slot);
    const texts = needs.map(({ text }) => withoutFrame(text));
    const field = FIELDS.name;
    this.rows.addTexts(slot, { heading: '', description: '', skills: texts });
    this.rows.addLookups(slot, [texts.map((value) => ({ field, value, key: lookupKey(field, value) }))]);
    this.holdVectors(slot, needs);
  }

  /** A need with no vector takes the mean's. */
  private holdVectors(slot: number, needs: TaughtNeed[]): void {
    const known = needs.flatMap(({ vector }) => (vector ? [vector] : []));
    const dimensions = known[0]?.length;
    if (!dimensions) return;
    if (dimensions !== this.dimensions) [this.vectors, this.dimensions] = [new AgentVectors(), dimensions];
    const mean = quantise(
      new Float32Array(dimensions).map((_, i) => known.reduce((sum, vector) => sum + vector[i]!, 0)),
    );
    const rows = [mean, ...needs.map(({ vector }) => vector ?? mean)];
    const vectors = new Int8Array(rows.length * dimensions);
    rows.forEach((row, position) => vectors.set(row, position * dimensions));
    this.vectors.hold(slot, vectors, rows.length);
  }
}
