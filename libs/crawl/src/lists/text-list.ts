import { linesOf } from './bytes.js';
import { bare, isAttempt, looksLikeTarget } from './cell.js';
import { type Bytes, type Entry, unreadableList } from './entry.js';
import { type Layout, layoutOf } from './layout.js';
import { type Row, Rows } from './rows.js';

/** Reads plain lines or CSV, with whatever title, header, comments and other columns people leave in. */
export async function* readTextList(bytes: Bytes, column?: string): AsyncGenerator<Entry, void> {
  const rows = new Rows(linesOf(bytes));
  const sample = await rows.sample();
  refuseOtherFormats(sample[0]?.text ?? '');
  const layout = layoutOf(
    sample.map(({ cells }) => cells),
    column,
  );
  // Files that were joined repeat their header, and their BOM.
  const headers = new Set(sample.splice(0, layout.preamble).map(({ text }) => text.trim()));
  for (let row; (row = sample.shift() ?? (await rows.next()));) {
    if (!headers.has(row.text.trim())) yield entryOf(row, layout);
  }
}

function entryOf({ line, cells }: Row, { column }: Layout): Entry {
  const candidates = (column === undefined ? cells : [cells[column] ?? '']).map(bare);
  const targets = new Set(candidates.filter(looksLikeTarget));
  if (targets.size > 1) {
    return { line, reason: 'Several cells hold a target. Put one on each line, or name the `column`.' };
  }
  // A mere attempt gets its exact reason from the parser of targets.
  const [text = candidates.find((cell) => cell.split(/\s+/).some(isAttempt))] = targets;
  if (text === undefined) {
    const place = column === undefined ? 'The line' : `Column ${column + 1}`;
    return { line, reason: `${place} holds no domain or URL. A host name without a dot needs its scheme.` };
  }
  return text.includes('\uFFFD')
    ? { line, reason: 'The target is not UTF-8 text. Save the list as "CSV UTF-8".' }
    : { line, text };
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
