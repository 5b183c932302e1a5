import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { listedAgent, skill } from '../../../../test/support/listed-agent.js';
import { lookupValuesOf } from '../agents/filter-values.js';
import { AgentRows } from '../words/agent-rows.js';
import { VisibleWords } from '../words/visible-words.js';
import { WordMatch } from './word-match.js';

const AGENTS = 3000;

const text = fc
  .array(fc.nat(40), { minLength: 1, maxLength: 8 })
  .map((numbers) => numbers.map((n) => `word${n}`).join(' '));
const fields = fc.record({
  name: text,
  description: text,
  skills: fc.array(
    fc.tuple(text, text).map(([name, description]) => skill(name, { description })),
    { maxLength: 4 },
  ),
});

it('finds the same best agents as scoring every one does', () => {
  const rows = new AgentRows();
  fc.sample(fields, { seed: 1, numRuns: AGENTS }).forEach((one, slot) => {
    const agent = listedAgent(`a${slot}`, one);
    rows.add(slot, agent);
    rows.addLookups(slot, lookupValuesOf(agent));
  });
  // The second admits only the first rows, and so makes a guess from them too high.
  const filters = [() => true, (slot) => slot < 300, (slot) => slot % 50 === 0];

  fc.assert(
    fc.property(text, fc.constantFrom(...filters), fc.constantFrom(1, 20, 220), (query, admits, count) => {
      using words = new WordMatch(query, new VisibleWords(rows));
      const matching = [...Array(AGENTS).keys()].filter((slot) => admits(slot) && words.of(slot) > 0);
      const lowest = matching.map((slot) => words.of(slot)).sort((a, b) => b - a)[count - 1] ?? 0;
      for (const candidates of [undefined, [...Array(AGENTS).keys()].filter(admits)]) {
        expect(words.best(count, { admits, candidates }).sort((a, b) => a - b)).toEqual(
          matching.filter((slot) => words.of(slot) >= lowest),
        );
      }
    }),
    { seed: 1, numRuns: 150 },
  );
});
