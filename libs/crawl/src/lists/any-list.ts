import { peek, unpack } from './bytes.js';
import type { Bytes, Entry } from './entry.js';
import { readJsonItems } from './json-list.js';
import { readTextList } from './text-list.js';

/** A line of text may begin with a bracket too, as `[::1]:8080` does. */
const JSON_START = /^\s*(?:(\{)|\[\s*["\]{])/;
const NOT_TEXT = 'The target is not a string. A source of kind `json` reads targets out of objects.';

/** Reads `{targets}`, a JSON array, plain lines or CSV. The content decides, since `curl -d` calls everything a form. */
export async function* readList(bytes: Bytes, column?: string): AsyncGenerator<Entry> {
  const { head, all } = await peek(unpack(bytes));
  const json = JSON_START.exec(head.toString());
  if (!json) return yield* readTextList(all, column);
  for await (const { line, value } of readJsonItems(all, { items: json[1] ? 'targets' : '' })) {
    yield typeof value === 'string' ? { line, text: value } : { line, reason: NOT_TEXT };
  }
}
