import { type JSONPath, visit } from 'jsonc-parser';
import { pointerSegment } from './field.js';
import type { Finding } from './finding.js';

/** Both count from 1. */
export interface Position {
  line: number;
  column: number;
}

interface Mark {
  offset: number;
  position: Position;
}

/** Where in a card's text each of its findings is. One about the whole card has no position. */
export function positionsOf(findings: Finding[], text: string): Map<Finding, Position> {
  const positions = new Map<Finding, Position>();
  // Only a card that was read, and so is within the limit on nesting, has findings with a path.
  const wanted = new Set(findings.flatMap(({ path }) => (path ? stepsTo(path) : [])));
  const marks = wanted.size > 0 ? marksIn(text, wanted) : new Map<string, Mark>();
  for (const finding of findings) {
    const position = finding.path ? nearest(finding.path, marks) : statedIn(finding);
    if (position) positions.set(finding, position);
  }
  return positions;
}

/** Text that is not JSON has no paths, but its finding says where reading it failed. */
function statedIn({ rule, message }: Finding): Position | undefined {
  const found = rule === 'card-not-json' && / at line (\d+), column (\d+)/.exec(message);
  return found ? { line: Number(found[1]), column: Number(found[2]) } : undefined;
}

/** For the JSON Pointer `/a/b`: the root's, `/a` and `/a/b`. */
const stepsTo = (pointer: string) => pointer.split('/').map((_, at, all) => all.slice(0, at + 1).join('/'));

const pointerTo = (path: JSONPath) => path.map((key) => `/${pointerSegment(key)}`).join('');

/** Where each wanted value starts, or its key if it has one. All else is skipped, and no tree is built. */
function marksIn(text: string, wanted: Set<string>): Map<string, Mark> {
  const marks = new Map<string, Mark>();
  const mark = (pointer: string, offset: number, line: number, column: number) => {
    if (wanted.has(pointer)) marks.set(pointer, { offset, position: { line: line + 1, column: column + 1 } });
  };
  const onValue = (offset: number, _length: number, line: number, column: number, pathOf: () => JSONPath) => {
    const path = pathOf();
    const pointer = pointerTo(path);
    if (typeof path.at(-1) !== 'string') mark(pointer, offset, line, column);
    return wanted.has(pointer);
  };
  visit(text, {
    onObjectBegin: onValue,
    onArrayBegin: onValue,
    // Without these, the visitor would never stop skipping.
    onObjectEnd() {},
    onArrayEnd() {},
    onLiteralValue: (_value, ...where) => onValue(...where),
    onObjectProperty: (key, offset, _length, line, column, pathOf) =>
      mark(pointerTo([...pathOf(), key]), offset, line, column),
  });
  return marks;
}

/** The value at a pointer or, where that is missing, the nearest one around it. */
function nearest(pointer: string, marks: Map<string, Mark>): Position | undefined {
  let around: Mark | undefined;
  for (const step of stepsTo(pointer)) {
    const mark = marks.get(step);
    // Of two equal keys the last counts, and what stood only under the first is missing.
    if (!mark || (around && mark.offset < around.offset)) break;
    around = mark;
  }
  return around?.position;
}
