import { randomUUID } from 'node:crypto';

/** Random, so that nothing which a caller or a card says can be taken for it. */
export const STAND_IN = { standIn: randomUUID() };

const STAND_IN_JSON = JSON.stringify(STAND_IN);

/**
 * A reply's body is JSON already, and an SDK would walk and serialise it again at about the cost of a search. So the SDK
 * is given `STAND_IN`, and this puts the body in its place in what the SDK wrote. The pieces are encoded apart,
 * since one wide character would make a joined string twice the size and slow to encode.
 */
export function splice(envelope: string, json = ''): Buffer {
  const pieces = envelope.split(STAND_IN_JSON).flatMap((piece, at) => (at === 0 ? piece : [json, piece]));
  return Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
}
