import Papa from 'papaparse';
import { unreadableList } from './entry.js';

/** How the rows of a text list are laid out. */
export interface Layout {
  /** Absent for plain lines. */
  delimiter?: string;
  /** Where the targets are. Absent if nothing in the list says so, and each row must speak for itself. */
  column?: number;
  /** How many of the first rows are a title or a header. */
  preamble: number;
}

const DELIMITERS = ['\t', ';', ',', '|'];
const MAX_PREAMBLE_ROWS = 10;

/** Headers that name the column of targets, the most exact first. Matched in lower case, on letters alone. */
const TARGET_HEADERS = [
  /^targets?$/,
  /card(?:ur[li]s?)?$|^wellknownur[li]$/,
  /^(?:agent|base)?ur[li]s?$/,
  /^(?:domain|host)(?:name)?s?$/,
  /^(?:(?:web)?site|origin|homepage|address)s?(?:url)?$/,
];

const NAME = String.raw`[^\s/?#:@,;|]{1,253}`;
const DOMAIN = String.raw`${NAME}[.。]\p{L}${NAME}`;
const IP_ADDRESS = String.raw`\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]|[\da-f]{0,4}(?::[\da-f]{0,4}){3,7}|[\da-f]{0,4}::[\da-f]{0,4}`;
const ADDRESS = new RegExp(
  String.raw`^[<"']?(?:https?://\S|(?:${DOMAIN}|${IP_ADDRESS}|localhost|\p{L}[\w-]*(?=:\d))(?::\d+)?(?:[/?#]|[>"']?$))`,
  'iu',
);

/** Stricter than `parseTarget`, for which a rank is an IPv4 address and any word a host on the intranet. */
export const looksLikeTarget = (cell: string): boolean => ADDRESS.test(cell);

export interface Row {
  cells: string[];
  /** It ends inside a quoted cell. */
  open?: boolean;
  /** Its quotes do not pair up. */
  broken?: boolean;
}

export function split(row: string, delimiter: string | undefined): Row {
  const trim = (cell: string) => cell.trim();
  if (delimiter === undefined) return { cells: [trim(row)] };
  if (!row.includes('"')) return { cells: row.split(delimiter).map(trim) };
  // Lines are parted already, so no CR is left, and an LF is inside a cell.
  const { data, errors } = Papa.parse<string[]>(row, { delimiter, newline: '\r' });
  const broken = errors.some(({ code }) => code === 'InvalidQuotes');
  return { cells: (data[0] ?? []).map(trim), open: errors.length > 0 && !broken, broken };
}

/** Works out the layout from a list's first rows. `wanted` is a column's header, or its number from 1. */
export function layoutOf(rows: readonly string[], wanted?: string): Layout {
  const delimiter = delimiterOf(rows);
  const table = rows.map((row) => split(row, delimiter).cells);
  const hasData = table.some((cells) => cells.some(looksLikeTarget));
  const firstData = hasData ? table.findIndex((cells) => cells.some(isAttempt)) : 0;
  const preamble = Math.min(firstData, MAX_PREAMBLE_ROWS);
  const headers = table.slice(0, preamble);
  if (wanted !== undefined) return { delimiter, preamble, column: findColumn(headers, wanted) };

  const filled = filledColumns(table.slice(preamble));
  const named = TARGET_HEADERS.flatMap((pattern) =>
    filled.filter((index) => headers.some((cells) => pattern.test(lettersOf(cells[index])))),
  );
  return { delimiter, preamble, column: named[0] };
}

/** The one that parts most rows, if any parts at least half of those that have a target. */
function delimiterOf(rows: readonly string[]): string | undefined {
  const votes = DELIMITERS.map((delimiter) => rows.filter((row) => parts(row, delimiter)).length);
  const best = Math.max(...votes);
  const plain = rows.filter((row) => looksLikeTarget(row) && !DELIMITERS.some((each) => parts(row, each)));
  return best > plain.length ? DELIMITERS[votes.indexOf(best)] : undefined;
}

function parts(row: string, delimiter: string): boolean {
  const { cells } = split(row, delimiter);
  // A URL alone on its line may have a comma in its query.
  const withinQuery = cells[0]?.includes('?') && looksLikeTarget(row) && !/["\s]/.test(row);
  return cells.length > 1 && !withinQuery && cells.some(looksLikeTarget);
}

/** A mistyped target on the first line is a bad line, not a title. */
const isAttempt = (cell: string): boolean =>
  looksLikeTarget(cell) || (!/\s/.test(cell) && /:\/|\w\.+\w/.test(cell));

/** The columns that hold a target in some row. */
function filledColumns(table: readonly string[][]): number[] {
  const indexes = table.flatMap((cells) =>
    cells.flatMap((cell, index) => (looksLikeTarget(cell) ? index : [])),
  );
  return [...new Set(indexes)].sort((a, b) => a - b);
}

function findColumn(headers: readonly string[][], wanted: string): number {
  if (/^[1-9]\d*$/.test(wanted)) return Number(wanted) - 1;
  const column = headers
    .map((cells) => cells.findIndex((cell) => cell.toLowerCase() === wanted.toLowerCase()))
    .findLast((index) => index >= 0);
  if (column !== undefined) return column;
  throw unreadableList(
    `No header names the column ${JSON.stringify(wanted)}.`,
    'Give `column` as it is spelled in the header, or as a number from 1.',
  );
}

const lettersOf = (header = ''): string => header.toLowerCase().replaceAll(/[^a-z]/g, '');
