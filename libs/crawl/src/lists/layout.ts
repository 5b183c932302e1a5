import { bare, isAttempt, looksLikeTarget } from './cell.js';
import { unreadableList } from './entry.js';

/** How the rows of a text list are laid out. */
export interface Layout {
  /** Where the targets are. Absent if nothing in the list says so, and each row must speak for itself. */
  column?: number;
  /** How many of the first rows are a title or a header. */
  preamble: number;
}

type Table = readonly string[][];

const MAX_PREAMBLE_ROWS = 10;

/** Headers that name the column of targets, the most exact first. Matched in lower case, on letters alone. */
const TARGET_HEADERS = [
  /^targets?$/,
  /card(?:ur[li]s?)?$|^wellknownur[li]$/,
  /^(?:agent|base)?ur[li]s?$/,
  /^(?:domain|host)(?:name)?s?$/,
  /^(?:(?:web)?site|origin|homepage|address)s?(?:url)?$/,
];

/** Works out the layout from a list's first rows. `wanted` is a column's header, or its number from 1. */
export function layoutOf(rows: Table, wanted?: string): Layout {
  const table = rows.map((cells) => cells.map(bare));
  const firstTarget = table.findIndex((cells) => cells.some(looksLikeTarget));
  const head = rows.slice(0, firstTarget < 0 ? 1 : Math.min(firstTarget, MAX_PREAMBLE_ROWS));
  const isNumber = /^[1-9]\d*$/.test(wanted ?? '');
  if (wanted !== undefined && !isNumber) {
    // A header such as `card.url` passes for the first target.
    const longer = rows.slice(0, head.length + 1);
    return underHeader(head, byName(wanted)) ?? underHeader(longer, byName(wanted)) ?? refuseColumn(wanted);
  }

  const layout = underHeader(head, byCustom(table)) ?? { preamble: firstTarget < 0 ? 0 : titlesIn(head) };
  return isNumber ? { ...layout, column: Number(wanted) - 1 } : layout;
}

/** Gives the column of targets, if the row is their header. */
type HeaderTest = (cells: readonly string[]) => number | undefined;

/** Every row after the header is data, so one that lacks its target is reported. */
function underHeader(head: Table, columnIn: HeaderTest): Layout | undefined {
  return head
    .map((cells, index) => ({ column: columnIn(cells), preamble: index + 1 }))
    .findLast(({ column }) => column !== undefined);
}

function byName(wanted: string): HeaderTest {
  return (cells) => [...cells.keys()].find((index) => cells[index]?.toLowerCase() === wanted.toLowerCase());
}

/** Only a column that holds a target in some row counts. */
function byCustom(table: Table): HeaderTest {
  const filled = new Set(
    table.flatMap((cells) => cells.flatMap((cell, index) => (looksLikeTarget(cell) ? index : []))),
  );
  const columns = [...filled].sort((a, b) => a - b);
  return (cells) =>
    TARGET_HEADERS.flatMap((pattern) => columns.filter((index) => pattern.test(lettersOf(cells[index]))))[0];
}

/** A mistyped target on the first line is a bad line, not a title. */
function titlesIn(head: Table): number {
  const isMistyped = (cell: string) =>
    isAttempt(cell.replace(/\s.*/s, '')) || (!/\s/.test(cell) && /\p{L}\.+\w/u.test(cell));
  const firstMistyped = head.findIndex((cells) => cells.map(bare).some(isMistyped));
  return firstMistyped < 0 ? head.length : firstMistyped;
}

function refuseColumn(wanted: string): never {
  throw unreadableList(
    `No header names the column ${JSON.stringify(wanted)}.`,
    'Give `column` as it is spelled in the header, or as a number from 1.',
  );
}

const lettersOf = (header = ''): string => header.toLowerCase().replaceAll(/[^a-z]/g, '');
