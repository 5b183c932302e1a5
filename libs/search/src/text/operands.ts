/** Only ASCII is taken for part of a URL: Chinese and Japanese go on after one without a space. */
const URL_WITH_PATH = /(https?:\/\/[\w.:-]+)[/?#][!-~]*/gi;
const LONG_WORD = /[a-z\d-]{16,}/gi;
const SEVERAL_NUMBERS = /\d[a-z-]+\d+[a-z-]+\d/i;

/**
 * A need without what the job is to be done to: the paths of URLs, and hashes and ids. A model cuts those into dozens
 * of rare tokens, which drown the rest. A host is kept, since it often says what kind of thing the URL is.
 */
export function withoutOperands(need: string): string {
  const rest = need
    .replace(URL_WITH_PATH, '$1')
    .replace(LONG_WORD, (word) => (SEVERAL_NUMBERS.test(word) ? '' : word));
  return rest.trim() || need;
}
