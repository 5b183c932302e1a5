import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { AgentVectors } from './agent-vectors.js';

const DIMENSIONS = 64;
const ROWS_EACH = 3;
const AGENTS = 4000;

const sample = (length, numRuns) =>
  fc.sample(fc.noBias(fc.int8Array({ minLength: length, maxLength: length })), { seed: length, numRuns });

it('gives the agents that share the most signs, under wide and narrow filters and in any order of asking', () => {
  const query = Float32Array.from(sample(DIMENSIONS, 1)[0]);
  const vectors = new AgentVectors();
  const shared = sample(DIMENSIONS * ROWS_EACH, AGENTS).map((held, slot) => {
    vectors.hold(slot, held, ROWS_EACH);
    const inRow = (row) => query.filter((value, i) => value < 0 === held[row * DIMENSIONS + i] < 0).length;
    return Math.max(inRow(0), inRow(1), inRow(2));
  });
  const [released, ...order] = [...shared.keys()].sort((a, b) => shared[b] - shared[a] || a - b);
  vectors.release(released);

  const alike = vectors.alikeTo(query);
  for (const [count, every] of [
    [20, 500],
    [20, 1],
    [220, 30],
    [220, 5],
    [AGENTS, 1],
    [20, 500],
  ]) {
    const admits = (slot) => slot % every === 0 || slot === released;
    const expected = order.filter(admits).slice(0, count);
    expect(alike.first(count, admits)).toEqual(expected);
    expect(alike.first(count, admits, [...shared.keys()].filter(admits))).toEqual(expected);
  }
});
