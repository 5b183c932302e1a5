import type { Line } from './bytes.js';
import { delimiterOf, split } from './delimiter.js';

const SAMPLE_LINES = 200;
const SAMPLE_CHARACTERS = 1_000_000;
/** A quote that is still open after this many lines was a slip, and must not swallow the rest. */
const MAX_LINES_IN_ROW = 20;

/** Neither a spreadsheet's error, such as `#N/A` or `#REF!`, nor a column that is headed `#` is a comment. */
const COMMENT = /^\s*"?(?:#(?!N\/A|[A-Z/\d]+[!?]|"?[,;|])|\/\/\s)/;
/** Or a fence or a table's rule in Markdown. */
const BLANK = /^[\s,;|":-]*$|^```\w*$/;

const isNothing = (text: string) => BLANK.test(text) || COMMENT.test(text);

/** `line` and `text` are those of its first line. */
export interface Row extends Line {
  cells: string[];
}

/** Parts the lines of a list into rows and cells. Blank rows and comments are left out. */
export class Rows {
  private readonly ahead: Line[] = [];
  private delimiter?: string;

  constructor(private readonly lines: AsyncIterator<Line, undefined>) {}

  /** The first rows, which settle the delimiter for the rest. */
  async sample(): Promise<Row[]> {
    for (let room = SAMPLE_CHARACTERS; this.ahead.length < SAMPLE_LINES && room > 0;) {
      const { value: line } = await this.lines.next();
      if (!line) break;
      // A line that looks like nothing may still close a quoted cell.
      if (isNothing(line.text) && !(this.ahead.length > 0 && line.text.includes('"'))) continue;
      this.ahead.push(line);
      room -= line.text.length;
    }
    this.delimiter = delimiterOf(this.ahead.map(({ text }) => text).filter((text) => !isNothing(text)));

    const lastLine = this.ahead.at(-1)?.line ?? 0;
    const rows: Row[] = [];
    for (let row; (rows.at(-1)?.line ?? 0) < lastLine && (row = await this.next());) rows.push(row);
    return rows;
  }

  async next(): Promise<Row | undefined> {
    for (let line; (line = await this.nextLine());) {
      if (!isNothing(line.text)) return { ...line, cells: await this.cellsFrom(line) };
    }
    return undefined;
  }

  private async nextLine(): Promise<Line | undefined> {
    return this.ahead.shift() ?? (await this.lines.next()).value;
  }

  /** A quoted cell may go on over line breaks. */
  private async cellsFrom(first: Line): Promise<string[]> {
    const alone = split(first.text, this.delimiter);
    const more: Line[] = [];
    let row = alone;
    for (let line; row.open && more.length < MAX_LINES_IN_ROW && (line = await this.nextLine());) {
      more.push(line);
      row = split([first, ...more].map(({ text }) => text).join('\n'), this.delimiter);
    }
    if (!row.open && !row.broken) return row.cells;
    this.ahead.unshift(...more);
    return alone.cells;
  }
}
