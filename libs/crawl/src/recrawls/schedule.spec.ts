import { describe, expect, it } from '@jest/globals';
import { nextCrawl } from './schedule.js';

const DAY_MS = 86_400_000;

describe('nextCrawl', () => {
  it('doubles the wait of a barren target, up to 32 intervals', () => {
    const days = [0, 1, 2, 3, 4, 5, 90].map(
      (before) => nextCrawl(before, { agentIds: [] }, DAY_MS, 0).waitMs / DAY_MS,
    );
    expect(days).toEqual([2, 4, 8, 16, 32, 32, 32]);
  });

  it('returns to the interval, and never exceeds it, once a target has an agent', () => {
    expect(nextCrawl(5, { agentIds: ['a'] }, DAY_MS, 0)).toEqual({ barrenCrawls: 0, waitMs: DAY_MS });
    expect(nextCrawl(5, { agentIds: ['a'] }, DAY_MS, 1).waitMs).toBe(0.9 * DAY_MS);
  });

  it('waits as long as a site asks, and holds that not against it', () => {
    const putOff = { agentIds: [], retryAfterMs: 60_000 };
    expect(nextCrawl(2, putOff, DAY_MS, 0)).toEqual({ barrenCrawls: 2, waitMs: 60_000 });
  });
});
