import { describe, expect, it } from '@jest/globals';
import { card10 } from '../../../test/support/agent.js';
import { inspectCard } from './inspect-card.js';

describe('inspectCard', () => {
  it('gives the same report for a card as text and as an object', () => {
    const card = card10('https://parcels.example/a2a', { skills: [] });
    const report = inspectCard(card);
    expect(report).toMatchObject({ card: { profile: { name: card.name } }, findings: [{ path: '/skills' }] });
    expect(inspectCard(JSON.stringify(card, null, 2))).toEqual(report);
  });

  it('refuses an object of any depth with a finding', () => {
    const text = `${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`;
    expect(inspectCard(JSON.parse(text))).toEqual({
      findings: [expect.objectContaining({ rule: inspectCard(text).findings[0].rule })],
    });
  });
});
