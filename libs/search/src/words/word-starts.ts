import { analyse } from '../text/analyser.js';
import { fold } from '../text/fold.js';
import { ENGLISH, type RowsWith } from '../text/spelling.js';
import { Lexicon } from './lexicon.js';

/** Fewer letters are the start of too many words to mean any. */
export const START_LENGTH = 3;
const WORD = /^\p{L}{4,32}$/u;

/** Bounds the memory that cards of made-up words can take. Further words are found only whole. */
const MAX_WORDS = 300_000;
const SWEEP_AFTER_DROPS = 10_000;

const MAX_COMPLETIONS = 32;
/** A longer text is not being typed. */
const MAX_WORDS_READ = 12;

interface Word {
  word: string;
  term: string;
}

/**
 * Finds terms by the start of a word. The lexicon cannot: it keeps only hashes, and of stems, which `translati` is
 * already longer than. Codes and numbers, which are most of a large lexicon, are left out.
 */
export class WordStarts {
  private readonly openWords = new WordList();
  /** Cards that not everyone sees give only their stems. Viewers' counts are by stem, and could not hide a form. */
  private readonly restrictedStems = new WordList();
  private droppedAtSweep = 0;

  constructor(private readonly lexicon: Lexicon) {}

  /** Notes the terms of one word of a card. The parts of a word such as `LedgerLink` are known by their stems. */
  add(written: string, terms: string[], isOpen: boolean): void {
    if (this.lexicon.dropped - this.droppedAtSweep > SWEEP_AFTER_DROPS) this.sweep();
    const form = isOpen && terms.length === 1 && WORD.test(written) ? fold(written) : undefined;
    for (const term of terms) {
      if (this.openWords.size + this.restrictedStems.size < MAX_WORDS)
        (isOpen ? this.openWords : this.restrictedStems).add(form ?? term, term);
    }
  }

  /** The words of cards that begin with these letters, the commonest first, and a whole word before its part. */
  private completions(start: string, rowsWith: RowsWith): Word[] {
    return this.wordsAt(start.slice(0, START_LENGTH))
      .filter(({ word }) => word.startsWith(start))
      .map(({ word, term }) => ({ word, term, rows: rowsWith(term) }))
      .filter(({ rows }) => rows > 0)
      .sort((a, b) => b.rows - a.rows || b.word.length - a.word.length || (a.word < b.word ? -1 : 1))
      .slice(0, MAX_COMPLETIONS);
  }

  /**
   * Those of a text's words that may be unfinished, by their own terms, each with the terms that it may stand for. A
   * text's only word may be, and otherwise one that no card has, if it is the last or is not English.
   */
  unfinished(text: string, rowsWith: RowsWith): Map<string, string[]> {
    const words = fold(text).split(' ');
    const found = new Map<string, string[]>();
    if (words.length > MAX_WORDS_READ) return found;
    words.forEach((word, at) => {
      if (at < words.length - 1 && ENGLISH.has(word)) return;
      const [own] = analyse(word);
      if (own === undefined || (words.length > 1 && rowsWith(own) > 0)) return;
      const others = new Set(this.completions(word, rowsWith).map(({ term }) => term));
      others.delete(own);
      if (others.size > 0) found.set(own, [...others]);
    });
    return found;
  }

  /** The text with its last word finished, if that is neither English nor in a card. A model makes little of half a word. */
  finish(text: string, rowsWith: RowsWith): string {
    const at = text.lastIndexOf(' ') + 1;
    const last = fold(text.slice(at));
    if (ENGLISH.has(last) || analyse(last).some((term) => rowsWith(term) > 0)) return text;
    const [likeliest] = this.completions(last, rowsWith);
    return likeliest ? text.slice(0, at) + likeliest.word : text;
  }

  /** A stem stands in only for a term that no open card has. */
  private wordsAt(start: string): Word[] {
    const [open, stems] = [this.openWords.at(start), this.restrictedStems.at(start)];
    if (stems.length === 0) return open;
    const openTerms = new Set(open.map(({ term }) => term));
    return open.concat(stems.filter(({ term }) => !openTerms.has(term)));
  }

  private sweep(): void {
    this.droppedAtSweep = this.lexicon.dropped;
    for (const words of [this.openWords, this.restrictedStems])
      words.keepOnly((term) => this.lexicon.find(term) !== undefined);
  }
}

/** Words, each once, by their first letters. */
class WordList {
  size = 0;
  private readonly known = new Lexicon();
  private readonly byStart = new Map<string, Word[]>();

  at(start: string): Word[] {
    return this.byStart.get(start) ?? [];
  }

  add(word: string, term: string): void {
    if (this.known.find(word) !== undefined || !WORD.test(word)) return;
    this.known.idOf(word);
    this.size++;
    // A string that was cut from a card's text would keep all of that text in memory.
    const copy = structuredClone(word);
    const entry = { word: copy, term: term === word ? copy : structuredClone(term) };
    const start = word.slice(0, START_LENGTH);
    if (!this.byStart.get(start)?.push(entry)) this.byStart.set(start, [entry]);
  }

  keepOnly(isInUse: (term: string) => boolean): void {
    for (const [start, words] of this.byStart) {
      const { kept, unused = [] } = Object.groupBy(words, ({ term }) => (isInUse(term) ? 'kept' : 'unused'));
      for (const { word } of unused) this.known.drop(this.known.idOf(word));
      this.size -= unused.length;
      if (kept) this.byStart.set(start, kept);
      else this.byStart.delete(start);
    }
  }
}
