import { type Line, linesOf } from './bytes.js';
import { type Bytes, type Entry, unreadableList } from './entry.js';
import { type Layout, layoutOf, looksLikeTarget, split } from './layout.js';

const SAMPLE_ROWS = 200;
const SAMPLE_CHARACTERS = 1_000_000;
/** A quote that is still open after this many lines was a slip, and must not swallow the rest. */
const MAX_LINES_IN_ROW = 20;

/** A blank row, a comment or a Markdown fence. A spreadsheet's error, such as `#N/A` or `#REF!`, is no comment. */
const NOTHING = /^[\s,;|"]*$|^\s*"?(?:#(?!N\/A|[A-Z/\d]+[!?])|\/\/\s)|^```\w*$/;
const BULLET_OR_RANK = /^(?:[-*•]|\d+[.)]?) +/;
const TRAILING_COMMENT = /\s#.*|(?<![,;])[,;]+$/;

/** Reads plain lines or CSV, with whatever title, header, comments and other columns people leave in. */
export async function* readTextList(bytes: Bytes, column?: string): AsyncGenerator<Entry, void> {
  const lines = linesOf(bytes);
  const ahead: Line[] = [];
  async function next(): Promise<Line | undefined> {
    return ahead.shift() ?? (await lines.next()).value;
  }

  const sample: Line[] = [];
  for (
    let line, room = SAMPLE_CHARACTERS;
    sample.length < SAMPLE_ROWS && room > 0 && (line = await next());
  ) {
    if (NOTHING.test(line.text)) continue;
    sample.push(line);
    room -= line.text.length;
  }
  refuseOtherFormats(sample[0]?.text ?? '');
  const layout = layoutOf(
    sample.map(({ text }) => text.replace(/\s#.*/, '')),
    column,
  );
  const headers = new Set(sample.slice(0, layout.preamble).map(({ text }) => text));
  ahead.push(...sample.slice(layout.preamble));

  /** A quoted cell may go on over line breaks. */
  async function cellsFrom(first: Line): Promise<string[]> {
    const alone = split(first.text, layout.delimiter);
    const more: Line[] = [];
    let row = alone;
    for (let line; row.open && more.length < MAX_LINES_IN_ROW && (line = await next());) {
      more.push(line);
      row = split([first, ...more].map(({ text }) => text).join('\n'), layout.delimiter);
    }
    if (!row.open && !row.broken) return row.cells;
    ahead.unshift(...more);
    return alone.cells;
  }

  for (let line; (line = await next());) {
    // Files that were joined repeat their header.
    if (NOTHING.test(line.text) || headers.has(line.text)) continue;
    yield entryOf(line.line, await cellsFrom(line), layout);
  }
}

function entryOf(line: number, cells: readonly string[], { column }: Layout): Entry {
  const candidates = (column === undefined ? cells : [cells[column] ?? '']).map(bare);
  const [text, ...others] = new Set(candidates.filter(looksLikeTarget));
  if (text !== undefined && others.length === 0) return { line, text };
  if (text !== undefined) {
    return { line, reason: 'Several cells hold a target. Put one on each line, or name the `column`.' };
  }
  // What is plainly a try at a target gets the exact reason, from the parser of targets.
  const attempt = candidates.find((cell) => /:\/|@/.test(cell));
  if (attempt !== undefined) return { line, text: attempt };
  const place = column === undefined ? 'The line' : `Column ${column + 1}`;
  return { line, reason: `${place} holds no domain or URL. A host name without a dot needs its scheme.` };
}

function bare(cell: string): string {
  return cell.replace(BULLET_OR_RANK, '').replace(TRAILING_COMMENT, '').trim();
}

function refuseOtherFormats(firstLine: string): void {
  if (firstLine.includes('\0')) {
    throw unreadableList(
      'The list is not UTF-8 text. It may be UTF-16, a spreadsheet or a zip file.',
      'Save it as "CSV UTF-8" or as plain text in UTF-8.',
    );
  }
  if (/^\s*\{/.test(firstLine)) {
    throw unreadableList('The list has a comment or a fence before its JSON.', 'Send the JSON alone.');
  }
  if (/^\s*<(?:!doctype|html|\?xml)/i.test(firstLine)) {
    throw unreadableList('The list is a web page or XML.', 'Use the address of the raw file.');
  }
}
