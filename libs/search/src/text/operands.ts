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
