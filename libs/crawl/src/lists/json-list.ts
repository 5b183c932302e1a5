import { JSONParser, TokenType } from '@streamparser/json';
import { Problem } from '@app/problem';
import { MIB } from '@app/units';
import { linesOf } from './bytes.js';
import { type Bytes, oversizedList, type Rejection, unreadableList } from './entry.js';

/** The parser holds an item whole, and a hundred bytes for each level of it. */
const MAX_DEPTH = 100;
const MAX_ITEM_BYTES = 2 * MIB;

/** One item of a JSON list. `line` is its place in the list, or its line in JSON Lines. */
export interface Item {
  line: number;
  value: unknown;
}

export interface JsonShape {
  /** The dotted path of the array; empty if the document is the array. */
  items: string;
  /** Dotted paths of other values. Those that the document has are put in `extras`. */
  extraPaths?: readonly string[];
}

/** The items of one JSON document, without holding it whole. */
export async function* readJsonItems(
  bytes: Bytes,
  { items, extraPaths = [] }: JsonShape,
  extras = new Map<string, unknown>(),
): AsyncGenerator<Item> {
  const paths = [items ? `$.${items}.*` : '$.*', ...extraPaths.map((path) => `$.${path}`)];
  const parser = new JSONParser({ paths, keepStack: false, separator: '' });
  const found: Item[] = [];
  let count = 0;
  let bytesSinceItem = 0;
  let depth = 0;
  parser.onToken = ({ token }) => {
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth += 1;
    else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth -= 1;
    if (depth > MAX_DEPTH)
      throw oversizedList(`Item ${count + 1} of the list is nested more than ${MAX_DEPTH} deep.`);
  };
  parser.onValue = ({ value, key, stack }) => {
    if (typeof key === 'number') found.push({ line: (count += 1), value });
    else extras.set([...stack.slice(1).map((parent) => parent.key), key].join('.'), value);
  };
  for await (const chunk of bytes) {
    orUnreadable(
      () => parser.write(chunk),
      () => count,
    );
    bytesSinceItem = found.length > 0 ? 0 : bytesSinceItem + chunk.length;
    if (bytesSinceItem > MAX_ITEM_BYTES)
      throw oversizedList(`Item ${count + 1} of the list does not end within ${MAX_ITEM_BYTES} bytes.`);
    yield* found.splice(0);
  }
  orUnreadable(
    () => parser.end(),
    () => count,
  );
}

export async function* readJsonLines(bytes: Bytes): AsyncGenerator<Item | Rejection> {
  for await (const { line, text } of linesOf(bytes)) {
    if (text.trim() !== '') yield parseLine(line, text);
  }
}

/** The value at a dotted path. */
export function valueAt(item: unknown, path: string): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  return path.split('.').reduce(step, item);
}

function parseLine(line: number, text: string): Item | Rejection {
  try {
    return { line, value: JSON.parse(text) };
  } catch {
    return { line, reason: 'The line is not JSON.' };
  }
}

/** The parser's own message may quote the document, which need not be public. */
function orUnreadable(parse: () => void, itemsRead: () => number): void {
  try {
    parse();
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw unreadableList(
      `The list is not valid JSON, or is cut short, after item ${itemsRead()}.`,
      'Look there for a trailing comma, a comment or a missing bracket.',
    );
  }
}
