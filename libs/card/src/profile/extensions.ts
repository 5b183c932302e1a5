import type { Skill } from '../card.js';
import type { Field } from '../field.js';
import { distinct } from '../text.js';
import { schemeNames } from './auth.js';

const PAYMENT_PROTOCOLS = { x402: /(?<![a-z\d])x402(?!\d)/i, ap2: /(?<![a-z\d])ap2(?![a-z\d])/i };
const PRICE = /\$\s?\d|\d\s?USDC\b/i;

export const extensionsOf = (card: Field) => [
  ...card.get('capabilities').get('extensions').items(),
  ...card.get('extensions').items(),
];

export const uriOf = (extension: Field) => extension.get('uri').text() || extension.text();

export function readRequiredExtensions(card: Field): string[] {
  const required = extensionsOf(card).filter((extension) => extension.get('required').value === true);
  return distinct(required.map(uriOf).filter(Boolean));
}

/**
 * The payment protocols that a card declares: as an extension, which is the standard way, or as a
 * scheme, a flag or a block of its own. Prose counts only beside a price, since an agent may be
 * about x402 without charging through it.
 */
export function readPayment(card: Field, skills: Skill[]): string[] {
  const flags = [...card.members(), ...card.get('capabilities').members()].filter(({ value }) => value);
  const prose = [card.get('description').text(), ...skills.map((skill) => skill.description)];
  const declared = [
    ...extensionsOf(card).map(uriOf),
    ...schemeNames(card),
    ...card
      .get('securitySchemes')
      .members()
      .map(({ key }) => key),
    ...flags.map(({ key }) => key),
    ...['payment', 'payments', 'pricing'].map((name) => JSON.stringify(card.get(name).value, omitDenied)),
    ...prose.filter((text) => PRICE.test(text)),
  ].join(' ');
  return Object.entries(PAYMENT_PROTOCOLS)
    .filter(([, pattern]) => pattern.test(declared))
    .map(([protocol]) => protocol);
}

/** Keeps `"x402": false` from reading as a mention. */
const omitDenied = (_key: string, value: unknown) => value || undefined;
