const COUNT_BITS = 2;
const LENGTH_BITS = 6;
export const SHAPE_BITS = COUNT_BITS + LENGTH_BITS;

/** Saying a word more often than this earns a row nothing. */
export const MAX_COUNT = (1 << COUNT_BITS) - 1;

/** As in Lucene, a short row's length is kept exactly and a longer one's in steps of an eighth, here up to 600. */
const EXACT_LENGTHS = 40;
const STEP = 1.125;

/** Every shape is below this. */
export const SHAPES = 1 << SHAPE_BITS;

/**
 * A posting is one integer: a row, and a shape that says how long the row is and how often it holds the term, which is
 * once to begin with. Scoring then reads nothing else, and in a large index each other read misses the cache.
 */
export function postingOf(row: number, length: number): number {
  const steps = Math.round(Math.log(length / EXACT_LENGTHS) / Math.log(STEP));
  const code = length <= EXACT_LENGTHS ? length : Math.min(2 ** LENGTH_BITS - 1, EXACT_LENGTHS + steps);
  return (row << SHAPE_BITS) | (code << COUNT_BITS) | 1;
}

export const rowOf = (posting: number): number => posting >>> SHAPE_BITS;
export const countOf = (posting: number): number => posting & MAX_COUNT;

export function lengthOf(posting: number): number {
  const code = (posting & (SHAPES - 1)) >>> COUNT_BITS;
  return code <= EXACT_LENGTHS ? code : EXACT_LENGTHS * STEP ** (code - EXACT_LENGTHS);
}
