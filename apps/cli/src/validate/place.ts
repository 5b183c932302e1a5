import { type Finding, positionsOf } from '@app/card';
import type { PlacedFinding } from '../views/findings.js';

/** Names the document in each finding, and adds the line and column of what it points to. */
export function placeFindings(findings: Finding[], url: string, bytes: Uint8Array): PlacedFinding[] {
  const positions = positionsOf(findings, new TextDecoder().decode(bytes));
  return findings.map((finding) => {
    const position = positions.get(finding);
    return position ? { ...finding, url, ...position } : { url, ...finding };
  });
}
