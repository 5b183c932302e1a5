import { parse } from 'jsonc-parser';
import { isObject, shorten } from '@app/card';
import { phrase } from '../components/text.js';
import { type Content, html } from '../html.js';

const CONTEXT_CHARS = 60;
const MAX_CHARS = 240;

/** A value that was added or removed whole. One with a name, such as a skill, is told in words and not as JSON. */
export function wholeValue(text: string): Content {
  // The text may have been shortened, which this parser forgives.
  const value: unknown = text.startsWith('{') && parse(text);
  if (!isObject(value) || typeof value.name !== 'string' || typeof value.description !== 'string')
    return phrase(text, MAX_CHARS);
  return html`<b>${phrase(value.name)}</b> ${phrase(value.description, MAX_CHARS)}`;
}

/** Each with the white space character that ends it. */
const wordsOf = (text: string): string[] => text.match(/\S*\s|\S+/g) ?? [];

/** One side of a changed value, with the words that differ from the other side marked, and kept in view. */
export function changedValue(text: string, other: string): Content {
  const [words, others] = [wordsOf(text), wordsOf(other)];
  const most = Math.min(words.length, others.length);
  let [start, end] = [0, 0];
  while (start < most && words[start] === others[start]) start++;
  while (start + end < most && words.at(-1 - end) === others.at(-1 - end)) end++;
  if (start + end === 0) return phrase(text, MAX_CHARS);

  const before = words.slice(0, start).join('');
  const differing = words.slice(start, words.length - end).join('');
  const after = words.slice(words.length - end).join('');
  const lead = before.length > CONTEXT_CHARS ? `…${before.slice(-CONTEXT_CHARS)}` : before;
  // prettier-ignore
  return html`<bdi>${lead}<mark>${shorten(differing, MAX_CHARS)}</mark>${shorten(after, CONTEXT_CHARS)}</bdi>`;
}
