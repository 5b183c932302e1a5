import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { emptyLedger, settle } from './budget.js';
import { MemoryBudget } from './memory-budget.js';

const LANES = ['submission', 'routine', 'foreign'];
const claim = (lane, patienceMs = 5000) => ({ host: 'a.example', gapMs: 500, lane, patienceMs });

/** Plays claims against a budget on a made-up clock, and gives the time and lane of every request allowed. */
async function play(steps) {
  let now = 0;
  const budget = new MemoryBudget(() => now);
  const sent = [];
  for (const { afterMs, lane, patienceMs } of steps) {
    now += afterMs;
    const grant = await budget.reserve(claim(lane, patienceMs));
    if (grant.granted) sent.push(...Array(1 + grant.spares).fill({ lane, at: now + grant.waitMs }));
  }
  return sent;
}

it('allows a burst of ten, then one request for each gap', () => {
  const grants = settle(emptyLedger(), Array(12).fill(claim('submission')));
  expect(grants.map(({ waitMs }) => waitMs)).toEqual([...Array(10).fill(0), 500, 1000]);
});

it('charges nothing for refusals, and spreads their retries', () => {
  const ledger = { ...emptyLedger(), total: 6500 };
  const grants = settle(ledger, [claim('routine', 100), claim('routine', 100)]);
  expect(grants.map(({ retryAfterMs }) => retryAfterMs)).toEqual([2000, 2500]);
  expect(ledger).toEqual({ ...emptyLedger(), total: 6500 });
});

it('never lets any stretch of time hold more than the burst and the rate', async () => {
  const step = fc.record({ afterMs: fc.nat(300), lane: fc.constantFrom(...LANES), patienceMs: fc.nat(9000) });
  const property = fc.asyncProperty(fc.array(step, { minLength: 60, maxLength: 120 }), async (steps) => {
    const times = (await play(steps)).map(({ at }) => at);
    return times.every((from, i) => times.slice(i).every((to, more) => more + 1 <= 10 + (to - from) / 500));
  });
  await expect(fc.assert(property, { seed: 1, numRuns: 50 })).resolves.toBeUndefined();
});

it.each(LANES)('lets %s use the whole rate when it is alone', async (lane) => {
  expect((await play(Array(2000).fill({ afterMs: 50, lane }))).length).toBeGreaterThanOrEqual(200);
});

it.each([
  ['submission', 'routine', 0.35],
  ['routine', 'foreign', 0.35],
  ['routine', 'submission', 0.35],
  ['foreign', 'routine', 0.08],
])('keeps a share for %s under a flood of %s', async (lane, flood, share) => {
  const round = [...Array(10).fill({ afterMs: 10, lane: flood }), { afterMs: 0, lane }];
  const sent = await play(Array(1000).fill(round).flat());
  expect(sent.filter((request) => request.lane === lane).length / sent.length).toBeGreaterThan(share);
});

it('lets work that has begun go before new work, at the cost of its lane', () => {
  const ledger = { ...emptyLedger(), total: 5500, routine: 100 };
  const grants = settle(ledger, [claim('routine'), { ...claim('routine'), continuing: true }]);
  expect(grants.map(({ granted }) => granted)).toEqual([false, true]);
  expect(ledger.routine).toBeGreaterThan(100 + 500);
});

it('grants many spares only if they fit in the burst', () => {
  const claim = { host: 'a.example', gapMs: 500, lane: 'routine', patienceMs: 0, spares: 7 };
  const ledger = { ...emptyLedger(), total: 1000 };
  expect(settle(ledger, [claim])).toEqual([{ granted: true, waitMs: 0, spares: 7 }]);
  expect(ledger.total).toBe(5000);
  expect(settle({ ...emptyLedger(), total: 1001 }, [claim])).toMatchObject([{ spares: 0 }]);
});
