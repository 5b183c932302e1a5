import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { type Finding, parseDocument } from '@app/card';

/** With longer lines than this on average, a card was written for programs, and is laid out anew. */
const MAX_MEAN_LINE_LENGTH = 200;

export interface CardLines {
  lines: string[];
  /** The line of each finding that has a place, counted from 1. */
  places: Map<Finding, number>;
}

/** A card as lines, which are the publisher's own unless it is minified, and where in them each finding is. */
export function cardLines(published: string, findings: Finding[]): CardLines {
  let text = published
    .replace(/^\uFEFF/, '')
    .replaceAll(/\r\n?/g, '\n')
    .trimEnd();
  let lines = text.split('\n');
  const document = parseDocument(text);
  if (!document.ok) return { lines, places: placesOf(findings, statedLine) };

  if (text.length / lines.length > MAX_MEAN_LINE_LENGTH) {
    text = JSON.stringify(document.value, null, 2);
    lines = text.split('\n');
  }
  let tree: Node | undefined;
  const lineOf = ({ path }: Finding) =>
    path ? lineAt(lines, offsetOf((tree ??= parseTree(text)!), path)) : undefined;
  return { lines, places: placesOf(findings, lineOf) };
}

function placesOf(findings: Finding[], lineOf: (finding: Finding) => number | undefined) {
  const places = new Map<Finding, number>();
  for (const finding of findings) {
    const line = lineOf(finding);
    if (line) places.set(finding, line);
  }
  return places;
}

/** Text that is not JSON has no paths, but the finding says where reading it failed. */
const statedLine = ({ message }: Finding) => Number(/ at line (\d+),/.exec(message)?.[1]);

/** Where an RFC 6901 pointer leads. For a member that is missing, that is the object which should hold it. */
function offsetOf(node: Node, pointer: string): number {
  for (const segment of pointer.split('/').slice(1)) {
    const name = segment.replaceAll('~1', '/').replaceAll('~0', '~');
    const child = findNodeAtLocation(node, [node.type === 'array' ? Number(name) : name]);
    if (!child) break;
    node = child;
  }
  return node.offset;
}

function lineAt(lines: string[], offset: number): number {
  let end = 0;
  return lines.findIndex((line) => (end += line.length + 1) > offset) + 1;
}
