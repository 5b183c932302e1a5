import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { listedAgent, skill } from '../../../test/support/listed-agent.js';
import { describeWithReferenceData, referencePath } from '../../../test/support/reference-data.js';
import { AgentIndex } from './agent-index.js';

const lines = (file) =>
  readFileSync(referencePath('relevance/toole', file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const discountedGain = (hits) =>
  hits.reduce((sum, hit, rank) => sum + (hit ? 1 / Math.log2(rank + 2) : 0), 0);

describeWithReferenceData('keyword ranking on ToolE (Huang et al., MetaTool, 2024)', () => {
  it('reaches the nDCG@5 of a standard BM25', () => {
    const index = new AgentIndex();
    lines('agents.jsonl').forEach(({ name, description, skills }, n) => {
      index.put(
        listedAgent(`a${n}`, { name, description, skills: skills.map((one) => skill(one.name, one)) }),
      );
    });
    const gains = lines('queries.jsonl').map(({ query, relevant }) => {
      const hits = index.search({ q: query, limit: 5 }).items.map(({ name }) => relevant.includes(name));
      return discountedGain(hits) / discountedGain(relevant.slice(0, 5));
    });
    expect(gains.reduce((sum, gain) => sum + gain) / gains.length).toBeGreaterThan(0.5);
  });
});
