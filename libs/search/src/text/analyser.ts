import { stem } from 'porter2';
import { fold } from './fold.js';
import { withoutFrame } from './frames.js';

/**
 * The Snowball project's English stop list, with the modal verbs that it leaves optional, and without `off` as in "time off".
 * Its contractions are left out, since the analyser removes those endings first.
 */
const STOP_WORDS = new Set(
  `i me my myself we our ours ourselves you your yours yourself yourselves he him his himself she her hers
  herself it its itself they them their theirs themselves what which who whom this that these those am is are
  was were be been being have has had having do does did doing will would shall should can cannot could may
  might must ought a an the and but if or because as until while of at by for with about against between into
  through during before after above below to from up down in out on over under again further then once
  here there when where why how all any both each few more most other some such no nor not only own same so
  than too very`.split(/\s+/),
);

/** In capitals these are acronyms, and no stop words. */
const ACRONYMS = new Set(['IT', 'WHO', 'CAN', 'AM']);

/** A name that its signs tell from a letter: C++, F#, A+, R&D. */
const SIGNED_NAME = /^[a-z](?:\+\+?|#|&[a-z])$/i;
/** In small letters after a word, it ends a domain. */
const DOT_NET = /\.(?:NET|(?<!\S\.)[Nn]et)\b/g;

const WORD =
  /[a-z](?:\+\+|\+(?![+\d])|#|&[a-z])(?!\p{L})|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’](?:s|t|m|d|re|ve|ll)(?![\p{L}\p{N}]))?/giu;
const PLAIN_WORD = /^[A-Z]?[a-z\d]+$/;
const NEGATED_VERB = /n['’]t$/i;
const CONTRACTION = /['’].*/;

/** Scripts written without spaces, and Hangul, whose words carry their particles. */
const UNSPACED_RUN =
  /([\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]+)/u;

/** Splits `getHTTPStatus` and `Web3Wallet`, but neither `PDFs` nor `A2A`. */
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\p{N}])(?=\p{Lu}\p{Ll}{2})/u;

/** A Japanese particle or ending by itself, which says as little as `of`. */
const LONE_HIRAGANA = /^\p{sc=Hira}$/u;

/** A Korean noun of one syllable with its particle. Longer nouns are found by their bigrams. */
const SHORT_NOUN = /^\p{sc=Hang}(?=[은는이가을를의에과와]$)/u;

export const isUnspaced = (term: string): boolean => UNSPACED_RUN.test(term);

const MAX_TERM_CHARS = 64;

const segmenter = new Intl.Segmenter('und', { granularity: 'word' });

/** The terms of a text, repeats included. Cards and queries go through the same steps. */
export function analyse(text: string): string[] {
  if (PLAIN_WORD.test(text)) return stemOf(text.toLowerCase());
  return (withDotNet(text).normalize('NFKC').match(WORD) ?? []).flatMap(wordTerms);
}

/** A dot is no part of a word, so `.NET` needs one more to tell it from a net. */
export const withDotNet = (text: string): string => text.replace(DOT_NET, ' dotnet net');

function wordTerms(word: string): string[] {
  if (PLAIN_WORD.test(word)) return stemOf(word.toLowerCase());
  if (ACRONYMS.has(word) || SIGNED_NAME.test(word)) return [word.toLowerCase()];
  if (NEGATED_VERB.test(word)) return [];
  return word
    .replace(CONTRACTION, '')
    .split(UNSPACED_RUN)
    .flatMap((run, position) => (position % 2 ? unspacedTerms(run) : spacedTerms(run)));
}

/** A camelCase word also counts whole, so that `github` finds `GitHub`. */
function spacedTerms(word: string): string[] {
  const parts = word.split(CAMEL_HUMP);
  return (parts.length > 1 ? [...parts, word] : parts).map(fold).flatMap(stemOf);
}

/** Nothing for a word that is not worth a term. */
function stemOf(word: string): string[] {
  return word && word.length <= MAX_TERM_CHARS && !STOP_WORDS.has(word) ? [stem(word)] : [];
}

/** Dictionary words are precise; bigrams still match where the dictionary cuts card and query differently. */
function unspacedTerms(run: string): string[] {
  const words = Array.from(segmenter.segment(run), ({ segment }) => segment);
  const characters = Array.from(run);
  const bigrams = characters.slice(1).map((character, position) => characters[position] + character);
  return [...words.filter((word) => !LONE_HIRAGANA.test(word)), ...bigrams, ...(SHORT_NOUN.exec(run) ?? [])];
}

// What a job is to be done to says little about the job. A text that is nothing else is what is sought, and stays.

/** Only ASCII is taken for part of a URL: Chinese and Japanese go on after one without a space. */
const URL_IN_TEXT = /https?:\/\/(?:www\.)?([\w.-]+)[!-~]*/gi;
const LONG_WORD = /[a-z\d-]{16,}/gi;
const SEVERAL_NUMBERS = /\d[a-z-]+\d+[a-z-]+\d/i;

/** A need with each URL cut to its host, which often says what kind of thing it is. The path would name a subject. */
export function withoutUrlPaths(need: string): string {
  return need.replace(URL_IN_TEXT, '').trim() ? need.replace(URL_IN_TEXT, '$1') : need;
}

/** A need without hashes and ids. A model cuts each into dozens of rare tokens, which drown the rest. */
export function withoutIds(need: string): string {
  return need.replace(LONG_WORD, (word) => (SEVERAL_NUMBERS.test(word) ? '' : word)).trim() || need;
}

/** What the encoder is shown of a need. */
export function needText(need: string): string {
  return withoutIds(withoutUrlPaths(withoutFrame(need)));
}
