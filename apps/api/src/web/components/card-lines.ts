import { type Finding, measureJson, parseDocument, type Position, positionsOf } from '@app/card';

/** With longer lines than this on average, a card was written for programs, and is laid out anew. */
const MAX_MEAN_LINE_LENGTH = 200;
/** Laying out and placing cost by the value, on every view, so a card with more is shown as it is. */
const MAX_VALUES = 30_000;

export interface CardLines {
  lines: string[];
  positions: Map<Finding, Position>;
}

/** A card as lines, which are the publisher's own unless it is minified, and where in them each finding is. */
export function cardLines(published: string, findings: Finding[]): CardLines {
  const content = published.replace(/^\uFEFF/, '').trimEnd();
  if (measureJson(content).values > MAX_VALUES) return { lines: linesOf(content), positions: new Map() };
  const text = readable(content);
  return { lines: linesOf(text), positions: positionsOf(findings, text) };
}

const linesOf = (text: string) => text.split(/\r\n?|\n/);

function readable(text: string): string {
  const isMinified = text.length / linesOf(text).length > MAX_MEAN_LINE_LENGTH;
  const document = isMinified ? parseDocument(text) : undefined;
  return document?.ok ? JSON.stringify(document.value, null, 2) : text;
}
