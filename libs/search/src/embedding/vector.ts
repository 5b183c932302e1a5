/** A unit vector's values are about 1 / √dimensions in size. A byte spans this many times that, either way. */
const SPAN = 6;
const BYTE_RANGE = 127;

const scaleOf = (dimensions: number) => (BYTE_RANGE * Math.sqrt(dimensions)) / SPAN;

export function unit(vector: Float32Array): Float32Array {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return vector.map((value) => value / length);
}

/** A vector's direction in a byte a dimension, which moves a cosine by about 0.001. */
export function quantise(vector: Float32Array): Int8Array {
  const scale = scaleOf(vector.length);
  return new Int8Array(
    unit(vector).map((value) => Math.max(-BYTE_RANGE, Math.min(BYTE_RANGE, Math.round(value * scale)))),
  );
}

/** The cosine of a unit vector and a quantised one. Given a sum of those, it is the sum of the cosines. */
export function cosine(query: Float32Array, vector: Int8Array | Int32Array): number {
  let sum = 0;
  for (let i = 0; i < query.length; i++) sum += query[i]! * vector[i]!;
  return sum / scaleOf(query.length);
}

/** Quantised vectors, four dimensions to a word. */
export type PackedVectors = Int32Array;

export const packed = ({ buffer, byteOffset, length }: Int8Array): PackedVectors =>
  new Int32Array(buffer, byteOffset, length / 4);

/** Small enough for the sum of two products with a byte to fit in 16 bits. */
const QUERY_RANGE = 63;

/**
 * A unit vector in whole numbers, to be compared with the thousands of quantised ones that a search looks at.
 * Each multiplication takes two dimensions, which halves what is otherwise a third of a search among 100,000 agents:
 * the upper 16 bits of (a + b·2¹⁶) × (y + x·2¹⁶) are ax + by.
 */
export class QueryVector {
  /** For each word of a vector: the factor for its even bytes, and that for its odd ones. */
  private readonly factors: Int32Array;
  /** What is added by reading the vector's bytes as unsigned, 128 higher. */
  private readonly surplus: number;
  private readonly scale: number;

  constructor(query: Float32Array) {
    const scale = QUERY_RANGE / (query.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1);
    const values = new Int8Array(query.map((value) => Math.round(value * scale)));
    this.factors = new Int32Array(values.length / 2);
    packed(values).forEach((word, at) => {
      const byte = (place: number) => (word << (24 - 8 * place)) >> 24;
      this.factors[2 * at] = (byte(0) << 16) + byte(2);
      this.factors[2 * at + 1] = (byte(1) << 16) + byte(3);
    });
    this.surplus = 128 * values.reduce((sum, value) => sum + value, 0);
    this.scale = scale * scaleOf(query.length);
  }

  /** With the one at `position` in a run of vectors, to about 0.001. */
  cosine(vectors: PackedVectors, position: number): number {
    const { factors } = this;
    let sum = 0;
    for (let i = 0, at = position * (factors.length >> 1); i < factors.length; i += 2, at++) {
      const bytes = vectors[at]! ^ 0x80808080;
      // Adding 0x8000 keeps a negative lower half from borrowing from the upper one.
      const even = (Math.imul(bytes & 0xff00ff, factors[i]!) + 0x8000) >> 16;
      const odd = (Math.imul((bytes >>> 8) & 0xff00ff, factors[i + 1]!) + 0x8000) >> 16;
      sum = (sum + even + odd) | 0;
    }
    return (sum - this.surplus) / this.scale;
  }
}
