import Papa from 'papaparse';
import { bare, looksLikeTarget, withoutComment } from './cell.js';

const DELIMITERS = ['\t', ';', ',', '|'];
/** As many as a spreadsheet has columns. Each costs several matches. */
const MAX_CELLS = 16_384;

interface Split {
  cells: string[];
  /** The text ends inside a quoted cell. */
  open?: boolean;
  /** Its quotes do not pair up. */
  broken?: boolean;
}

export function split(text: string, delimiter: string | undefined): Split {
  const trim = (cell: string) => cell.trim();
  if (delimiter === undefined) return { cells: [trim(text)] };
  if (!text.includes('"')) return { cells: text.split(delimiter, MAX_CELLS).map(trim) };
  // Lines are parted already, so no CR is left, and an LF is inside a cell.
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\r' });
  const broken = errors.some(({ code }) => code === 'InvalidQuotes');
  return { cells: (data[0] ?? []).slice(0, MAX_CELLS).map(trim), open: errors.length > 0 && !broken, broken };
}

/** The one that parts most lines, if it parts more than have a target alone. None for plain lines. */
export function delimiterOf(sample: readonly string[]): string | undefined {
  // A comment may have a comma in it, but only follows a target: `Agent #1` is a name.
  const lines = sample.map((line) => (isTarget(line) ? withoutComment(line) : line));
  const votes = DELIMITERS.map((delimiter) => lines.filter((line) => parts(line, delimiter)).length);
  const best = Math.max(...votes);
  const plain = lines.filter((line) => isTarget(line) && !DELIMITERS.some((each) => parts(line, each)));
  return best > plain.length ? DELIMITERS[votes.indexOf(best)] : undefined;
}

const isTarget = (text: string) => looksLikeTarget(bare(text.trim()));

function parts(line: string, delimiter: string): boolean {
  const { cells } = split(line, delimiter);
  // A URL alone on its line may have a comma in its query.
  const withinQuery = cells[0]?.includes('?') && isTarget(line) && !/["\s]/.test(bare(line.trim()));
  return cells.length > 1 && !withinQuery && cells.some(isTarget);
}
