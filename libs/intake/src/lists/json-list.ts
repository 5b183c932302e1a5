import { JSONParser, TokenType } from '@streamparser/json';
import { MIB, Problem } from '@app/base';
import { type Bytes, linesOf, oversizedList, type Rejection, unreadableList } from './input.js';

/** The parser holds an item whole, and a hundred bytes for each level of it. */
const MAX_DEPTH = 100;
export const MAX_ITEM_BYTES = 2 * MIB;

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
  const outline = new Outline(items ? items.split('.') : []);
  parser.onToken = (token) => {
    // The parser's own paths cannot name a key with a dot in it, such as `@odata.count`.
    const path = outline.pathOfScalar(token);
    if (path && extraPaths.includes(path)) extras.set(path, token.value);
    outline.add(token);
    if (outline.depth > MAX_DEPTH)
      throw oversizedList(`Item ${count + 1} of the list is nested more than ${MAX_DEPTH} deep.`);
  };
  parser.onValue = ({ value, key, stack }) => {
    if (typeof key === 'number') found.push({ line: (count += 1), value });
    else extras.set([...stack.slice(1).map((parent) => parent.key), key].join('.'), value);
  };
  /** The parser's own message may quote the document, which need not be public. */
  function orUnreadable(parse: () => void): void {
    try {
      parse();
    } catch (error) {
      if (error instanceof Problem) throw error;
      throw unreadableList(
        `The list is not valid JSON, or is cut short, after item ${count}.`,
        'Look there for a trailing comma, a comment or a missing bracket.',
      );
    }
  }

  for await (const chunk of bytes) {
    orUnreadable(() => parser.write(chunk));
    bytesSinceItem = found.length > 0 ? 0 : bytesSinceItem + chunk.length;
    if (bytesSinceItem > MAX_ITEM_BYTES)
      throw oversizedList(`Item ${count + 1} of the list does not end within ${MAX_ITEM_BYTES} bytes.`);
    yield* found.splice(0);
  }
  orUnreadable(() => parser.end());
  // An error that is sent with status 200 must not pass for the empty page at the end of a list.
  if (count === 0 && !outline.hasArray) {
    throw unreadableList(
      items ? `The JSON has no array at \`${items}\`.` : 'The JSON is not an array.',
      'An import takes {"targets": […]}, and a source names its array in `itemsField`.',
    );
  }
}

interface Token {
  token: TokenType;
  value: unknown;
}

/** Follows a document's tokens for what the parser does not tell: how deep it is, where, and whether an empty array is there. */
class Outline {
  hasArray = false;
  /** The key that each open object has come to. */
  private readonly keys: unknown[] = [];
  private previous?: Token;

  constructor(private readonly arrayPath: readonly string[]) {}

  get depth(): number {
    return this.keys.length;
  }

  /** The dotted path of the next token, if that is a text or a number outside every array. */
  pathOfScalar({ token }: Token): string | undefined {
    const isScalar = token === TokenType.STRING || token === TokenType.NUMBER;
    if (!isScalar || this.previous?.token !== TokenType.COLON || this.keys.includes(undefined))
      return undefined;
    return this.keys.join('.');
  }

  add(next: Token): void {
    const { keys } = this;
    const { token } = next;
    if (token === TokenType.LEFT_BRACKET && keys.length === this.arrayPath.length)
      this.hasArray ||= this.arrayPath.every((key, index) => key === keys[index]);
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) keys.push(undefined);
    else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) keys.pop();
    else if (token === TokenType.COLON) keys.splice(-1, 1, this.previous?.value);
    this.previous = next;
  }
}

export async function* readJsonLines(bytes: Bytes): AsyncGenerator<Item | Rejection> {
  let line = 0;
  for await (const lines of linesOf(bytes)) {
    for (const text of lines) {
      line += 1;
      if (text.trim() !== '') yield parseLine(line, text);
    }
  }
}

/** The value at a dotted path. A dot may also be part of a key, as in `a2a.example/url`; the shortest keys are tried first. */
export function valueAt(item: unknown, path: string): unknown {
  if (typeof item !== 'object' || item === null) return undefined;
  const own = (key: string): unknown => (Object.hasOwn(item, key) ? Reflect.get(item, key) : undefined);
  for (const { index } of path.matchAll(/\./g)) {
    const nested = valueAt(own(path.slice(0, index)), path.slice(index + 1));
    if (nested !== undefined) return nested;
  }
  return own(path);
}

function parseLine(line: number, text: string): Item | Rejection {
  try {
    return { line, value: JSON.parse(text) };
  } catch {
    return { line, reason: 'The line is not JSON.' };
  }
}
