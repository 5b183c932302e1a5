import { withRoom } from '../column.js';
import { countOf, lengthOf, SHAPES } from './posting.js';
import { Postings } from './postings.js';
import { RowScores } from './row-scores.js';

const K1 = 1.2;
const B = 0.75;

/** A longer query is cut to its rarest terms, which carry its meaning and cost the least. */
const MAX_QUERY_TERMS = 64;

/** Okapi BM25 over rows of terms, with Lucene's IDF, which stays positive in a registry of two agents. */
export class Bm25 {
  private readonly postings = new Postings();
  readonly lexicon = this.postings.lexicon;
  private lengths = new Uint16Array(0);
  private rowBound = 0;
  private rowCount = 0;
  private totalLength = 0;
  /** By a posting's shape, what it earns; until a row changes. */
  private gains?: Float32Array;
  private readonly scores = new RowScores();

  /** Fills the rows from `firstRow` on, which must be empty, with terms of the lexicon. */
  add(firstRow: number, rows: number[][]): void {
    this.postings.add(firstRow, rows);
    this.gains = undefined;
    this.rowCount += rows.length;
    this.rowBound = Math.max(this.rowBound, firstRow + rows.length);
    this.lengths = withRoom(this.lengths, this.rowBound);
    rows.forEach(({ length }, offset) => {
      this.lengths[firstRow + offset] = length;
      this.totalLength += this.lengths[firstRow + offset]!;
    });
  }

  /** Empties rows that were filled together. */
  remove(firstRow: number, rowCount: number): void {
    this.postings.remove(firstRow, rowCount);
    this.gains = undefined;
    this.rowCount -= rowCount;
    for (let row = firstRow; row < firstRow + rowCount; row++) this.totalLength -= this.lengths[row]!;
  }

  rowsWith(term: string): number {
    return this.postings.get(term).length;
  }

  /**
   * Scores every row that holds any of the terms, until the next call. Scores are divided by the query's
   * summed IDF, so a row of average length that holds each known term once scores 1.
   */
  score(terms: string[]): RowScores {
    const lists = Array.from(new Set(terms), (term) => this.postings.get(term))
      .filter((list) => list.length > 0)
      .sort((a, b) => a.length - b.length)
      .slice(0, MAX_QUERY_TERMS);
    const summedIdf = lists.reduce((sum, list) => sum + this.idf(list.length), 0);
    this.scores.reset(this.rowBound);
    this.gains ??= new Float32Array(SHAPES).map((_, shape) => this.gainOf(shape));
    for (const list of lists) this.scores.addAll(list, this.gains, this.idf(list.length) / summedIdf);
    return this.scores;
  }

  /** The share of the terms' summed IDF that belongs to terms which some row holds. */
  knownShare(terms: string[]): number {
    let [known, all] = [0, 0];
    for (const term of new Set(terms)) {
      const rowsWithTerm = this.rowsWith(term);
      all += this.idf(rowsWithTerm);
      if (rowsWithTerm > 0) known += this.idf(rowsWithTerm);
    }
    return known && known / all;
  }

  private idf(rowsWithTerm: number): number {
    return Math.log(1 + (this.rowCount - rowsWithTerm + 0.5) / (rowsWithTerm + 0.5));
  }

  private gainOf(shape: number): number {
    const relativeLength = (lengthOf(shape) * this.rowCount) / this.totalLength;
    return (countOf(shape) * (K1 + 1)) / (countOf(shape) + K1 * (1 - B + B * relativeLength));
  }
}
