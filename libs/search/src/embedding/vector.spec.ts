import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { cosine, packed, QueryVector, quantise } from './vector.js';

const DIMENSIONS = 384;

const unit = (values) => {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
};
const endToEnd = (...vectors) => packed(Int8Array.from(vectors.flatMap((one) => [...one])));

it('gives the cosine that plain multiplication does', () => {
  const direction = fc.noBias(fc.int8Array({ minLength: DIMENSIONS, maxLength: DIMENSIONS })).map(unit);
  fc.assert(
    fc.property(direction, direction, (query, other) => {
      const vectors = [quantise(other), quantise(query)];
      vectors.forEach((vector, position) => {
        const quick = new QueryVector(query).cosine(endToEnd(...vectors), position);
        expect(quick).toBeCloseTo(cosine(query, vector), 2);
      });
    }),
    { seed: 1, numRuns: 30 },
  );
});

it.each([
  [1, 127],
  [1, -127],
  [-1, 127],
  [-1, -127],
])('does not overflow when every value is %i in the query and %i in the vector', (sign, byte) => {
  const [query, vector] = [unit(Array(DIMENSIONS).fill(sign)), new Int8Array(DIMENSIONS).fill(byte)];
  expect(new QueryVector(query).cosine(endToEnd(vector), 0)).toBeCloseTo(cosine(query, vector), 5);
});
