import { type Finding, parseDocument, type Position, positionsOf } from '@app/card';

/** With longer lines than this on average, a card was written for programs, and is laid out anew. */
const MAX_MEAN_LINE_LENGTH = 200;

export interface CardLines {
  lines: string[];
  positions: Map<Finding, Position>;
}

/** A card as lines, which are the publisher's own unless it is minified, and where in them each finding is. */
export function cardLines(published: string, findings: Finding[]): CardLines {
  const text = readable(published.replace(/^\uFEFF/, '').trimEnd());
  return { lines: text.split(/\r\n?|\n/), positions: positionsOf(findings, text) };
}

function readable(text: string): string {
  const isMinified = text.length / text.split(/\r\n?|\n/).length > MAX_MEAN_LINE_LENGTH;
  const document = isMinified ? parseDocument(text) : undefined;
  return document?.ok ? JSON.stringify(document.value, null, 2) : text;
}
