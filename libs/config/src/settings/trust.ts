import { z } from 'zod';
import type { Setting } from '../setting.js';

/** `d` and `k` are the members that hold a private or shared secret (RFC 7518 §6). */
const publicKey = z.looseObject({
  kty: z.string(),
  kid: z.string(),
  d: z.never().optional(),
  k: z.never().optional(),
});

const keySet = z.string().transform((text, context) => {
  try {
    return z.object({ keys: z.array(publicKey) }).parse(JSON.parse(text)).keys;
  } catch {
    context.addIssue('must be a JWK Set in JSON, of public keys that each have a kid');
    return z.NEVER;
  }
});

export const trustSettings = {
  trustedKeys: {
    name: 'ROLLCALL_TRUSTED_KEYS',
    schema: keySet.default([]),
    default: 'none',
    about: 'A JWK Set, as JSON. A card signed with one of its keys is `verified` on any site.',
  },
} satisfies Record<string, Setting>;
