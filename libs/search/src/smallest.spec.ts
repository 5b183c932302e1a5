import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { smallest } from './smallest.js';

it('picks what sorting everything would pick', () => {
  const key = fc.integer({ min: -50, max: 50 });
  fc.assert(
    fc.property(
      fc.array(key, { maxLength: 200, size: 'max' }),
      fc.integer({ min: 1, max: 40 }),
      key,
      (keys, count, floor) => {
        const positions = smallest(Float64Array.from(keys), count, floor);
        const sorted = keys.filter((one) => one > floor).sort((a, b) => a - b);
        expect(positions.map((position) => keys[position])).toEqual(sorted.slice(0, count));
        expect(new Set(positions).size).toBe(positions.length);
      },
    ),
    { seed: 1 },
  );
});
