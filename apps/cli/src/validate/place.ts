import { type Node, parseTree } from 'jsonc-parser';
import type { Finding } from '@app/card';
import type { PlacedFinding } from '../views/findings.js';

function childOf({ type, children = [] }: Node, key: string): Node | undefined {
  if (type === 'array') return children[Number(key)];
  // Of two equal keys, `JSON.parse` keeps the last.
  return children.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** The value at a JSON Pointer (RFC 6901) or, where that is missing, the nearest one around it. */
function nearest(root: Node, pointer: string): Node {
  let node = root;
  for (const segment of pointer.split('/').slice(1)) {
    const child = childOf(node, segment.replaceAll('~1', '/').replaceAll('~0', '~'));
    if (!child) break;
    node = child;
  }
  return node;
}

/** Names the document in each finding, and adds the line and column of what it points to. */
export function placeFindings(findings: Finding[], url: string, bytes: Uint8Array): PlacedFinding[] {
  const text = new TextDecoder().decode(bytes);
  // Only a card that was read, and so is within the limit on nesting, has findings with a path.
  const root = findings.some(({ path }) => path) ? parseTree(text) : undefined;
  const lineStarts = [0, ...text.matchAll(/\r\n?|\n/g).map(({ index, 0: end }) => index + end.length)];
  return findings.map((finding) => {
    if (!root || !finding.path) return { url, ...finding };
    const node = nearest(root, finding.path);
    const { offset } = node.parent?.type === 'property' ? node.parent : node;
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return { ...finding, url, line: line + 1, column: offset - (lineStarts[line] ?? 0) + 1 };
  });
}
