import { z } from 'zod';
import { parseUrl } from '@app/base';

export interface Setting<Value = unknown> {
  /** The environment variable. */
  name: string;
  /** Reads the variable's text, or its absence. */
  schema: z.ZodType<Value>;
  /** The default in words, for the reference. */
  default: string;
  about: string;
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER) {
  const error = `must be a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

export function oneOf<const Word extends string>(...words: Word[]) {
  return z.enum(words, { error: `must be one of ${words.join(', ')}` });
}

export function httpUrl(example: string) {
  return z
    .string()
    .refine((text) => /^https?:$/.test(parseUrl(text)?.protocol ?? ''), `must be a URL such as ${example}`);
}

/** A comma-separated list, empty when unset. */
export function listOf(isValid: (item: string) => boolean, what: string, byDefault = '') {
  return z
    .string()
    .default(byDefault)
    .transform((text) =>
      text
        .split(',')
        .map((item) => item.trim())
        .filter(Boolean),
    )
    .refine((items) => items.every(isValid), `must be a comma-separated list of ${what}`);
}

export function isNetwork(text: string): boolean {
  return z.cidrv4().safeParse(text).success || z.cidrv6().safeParse(text).success;
}

/** Text that neither `JSON.stringify` nor a logger can show. */
export class Secret {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  reveal(): string {
    return this.#text;
  }
}
