import { MAX_CARD_DEPTH } from './limits.js';

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A value's type with its article, for messages. */
export function describeType(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'an array';
  return isObject(value) ? 'an object' : `a ${typeof value}`;
}

const isContainer = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** The RFC 8785 form of parsed JSON. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value) && value.some(isContainer)) return `[${value.map(canonicalJson).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`);
  return `{${members.join(',')}}`;
}

/** Stops just past the depth at which a card is refused, since `JSON.stringify` would overflow the stack. */
export function serialiseCard(card: object): string {
  const depths = new WeakMap<object, number>();
  return JSON.stringify(card, function (this: object, _key, value: unknown) {
    if (typeof value !== 'object' || value === null) return value;
    const depth = (depths.get(this) ?? 0) + 1;
    depths.set(value, depth);
    return depth > MAX_CARD_DEPTH + 1 ? null : value;
  });
}
