import { describe, expect, it } from '@jest/globals';
import { setbackAfter } from './attempt.js';

const START = new Date(0);
const refused = { delivered: false, status: 500, detail: '' };

describe('after a failed attempt', () => {
  it('a webhook is tried ten times over about three days, and then disabled', () => {
    let setback = { failures: 0, dueAt: START };
    let lastTry;
    while (setback.dueAt) {
      lastTry = setback.dueAt;
      setback = setbackAfter(refused, setback.failures, lastTry, 0);
    }
    expect(setback).toMatchObject({ failures: 10, disabled: expect.any(String) });
    expect(Math.floor(lastTry.getTime() / 3_600_000)).toBe(75);
  });

  it('a pause that the receiver asked for is kept, and is no failure', () => {
    expect(setbackAfter({ ...refused, retryAfterMs: 60_000 }, 2, START, 0)).toEqual({
      failures: 2,
      dueAt: new Date(60_000),
      disabled: null,
    });
  });
});
