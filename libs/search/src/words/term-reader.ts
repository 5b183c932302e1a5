import { withRoom } from '../columns.js';
import { analyse, isUnspaced, withDotNet } from '../text/analyser.js';
import { FIRST_HIGH, FIRST_LOW, type Lexicon, nextHigh, nextLow } from './lexicon.js';
import type { WordStarts } from './word-starts.js';

const REMEMBERED_BITS = 18;

/**
 * What is remembered of a word: its 64-bit hash, the lexicon's count of dropped terms at the time, its term, and
 * whether an open card had it.
 */
const [HIGH, LOW, DROPPED, TERM, OPEN, FIELDS] = [0, 1, 2, 3, 4, 5];
const NO_TERM = -1;

/** What is known of a term: it has a digit, or is of a script without spaces. */
const [DIGIT, UNSPACED] = [1, 2];

/** By character code: the ASCII characters that no word holds. */
const SEPARATES = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(!/[a-z\d'+#&]/i.test(String.fromCharCode(code))),
);

/**
 * Gives what `analyse` gives, as numbers in a lexicon. Loading the index is mostly this, and most words recur, so
 * each is recognised by a hash where it stands: it is neither cut out nor analysed again.
 */
export class TermReader {
  private readonly remembered = new Int32Array(FIELDS << REMEMBERED_BITS);
  private marks = new Uint8Array(0);

  constructor(
    private readonly lexicon: Lexicon,
    private readonly starts?: WordStarts,
  ) {}

  /** A text is open if everyone may see it. */
  read(written: string, isOpen = true): number[] {
    const text = withDotNet(written);
    const ids: number[] = [];
    let start = 0;
    let high = FIRST_HIGH;
    let low = FIRST_LOW;
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0;
      if (code >= SEPARATES.length || SEPARATES[code] === 0) {
        high = nextHigh(high, low, code);
        low = nextLow(high, low, code);
        continue;
      }
      if (at > start && !this.recall(high, low, isOpen, ids))
        ids.push(...this.learn(text.slice(start, at), high, low, isOpen));
      start = at + 1;
      high = FIRST_HIGH;
      low = FIRST_LOW;
    }
    return ids;
  }

  hasDigit(id: number): boolean {
    return this.marks[id] === DIGIT;
  }

  /** How much of a word a term stands for. A word without spaces gives about three, with its pairs of characters. */
  shareOfWord(id: number): number {
    return this.hasDigit(id) ? 0 : this.marks[id] === UNSPACED ? 1 / 3 : 1;
  }

  /** Adds a remembered word's term to `ids`. */
  private recall(high: number, low: number, isOpen: boolean, ids: number[]): boolean {
    const { remembered } = this;
    const at = placeOf(high);
    const isKnown =
      remembered[at + HIGH] === high &&
      remembered[at + LOW] === low &&
      remembered[at + DROPPED] === this.lexicon.dropped &&
      (!isOpen || remembered[at + OPEN] === 1);
    if (isKnown && remembered[at + TERM] !== NO_TERM) ids.push(remembered[at + TERM]!);
    return isKnown;
  }

  private learn(word: string, high: number, low: number, isOpen: boolean): number[] {
    const terms = analyse(word);
    const ids = terms.map((term) => this.idOf(term));
    this.starts?.add(word, terms, isOpen);
    if (ids.length <= 1)
      this.remembered.set(
        [high, low, this.lexicon.dropped, ids[0] ?? NO_TERM, Number(isOpen)],
        placeOf(high),
      );
    return ids;
  }

  private idOf(term: string): number {
    const id = this.lexicon.idOf(term);
    if (id >= this.marks.length) this.marks = withRoom(this.marks, id + 1);
    this.marks[id] = /\d/.test(term) ? DIGIT : isUnspaced(term) ? UNSPACED : 0;
    return id;
  }
}

const placeOf = (high: number) => (high >>> (32 - REMEMBERED_BITS)) * FIELDS;
