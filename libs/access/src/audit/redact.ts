import { validate as isUuid } from 'uuid';

const SECRET_NAME = /secret|token|key|password|credential|authorization|headers|text|message|body/i;
const ID_NAME = /^id$|Id$/;
const MAX_TEXT_LENGTH = 300;
const MAX_ITEMS = 10;

export type Details = Record<string, string | number | boolean | null | string[]>;

/**
 * What the audit log keeps of an operation's input. A URL is cut to its origin, since its path and query
 * may be what grants access, and anything large or nested is only described.
 */
export function redact(input: unknown): Details {
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([name, value]) => [name, mayBeSecret(name, value) ? '(withheld)' : shown(value)]),
  );
}

/** Someone who revokes a key may well give the key itself in place of its id. */
function mayBeSecret(name: string, value: unknown): boolean {
  return SECRET_NAME.test(name) || (ID_NAME.test(name) && !isUuid(value));
}

function shown(value: unknown): Details[string] {
  if (value === null || typeof value === 'number' || typeof value === 'boolean') return value;
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'string') return shownText(value);
  if (!Array.isArray(value)) return '(withheld)';
  return value.length > MAX_ITEMS ? `(${value.length} items)` : value.map((item) => String(shown(item)));
}

function shownText(text: string): string {
  if (text.length > MAX_TEXT_LENGTH) return `(${text.length} characters)`;
  return text.replaceAll(/[^\s/]*@/g, '').replaceAll(/((?:\w+:\/\/)?[^\s/?#]+)(\S*)/g, withoutPath);
}

function withoutPath(word: string, origin: string, rest: string): string {
  return rest.length > 1 ? `${origin}/…` : word;
}
