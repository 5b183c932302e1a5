import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { card03, card10 } from '../../../test/support/agent.js';
import { ENDPOINT, fullCards, replaceAt } from '../../../test/support/sample-cards.js';
import { diffCards } from './diff.js';

const published = (card) => ({
  bytes: Buffer.from(JSON.stringify(card)),
  cardUrl: 'https://agent.example/card.json',
});
const diff = (before, after) => diffCards(published(before), published(after));
const signedBy = (kid, signature) => [
  { protected: Buffer.from(JSON.stringify({ alg: 'ES256', kid })).toString('base64url'), signature },
];

describe('the diff of two versions', () => {
  it.each([
    ['0.3', ['url'], 'https://other.example/a2a', 'endpoint'],
    ['1.0', ['supportedInterfaces', 0, 'tenant'], 'acme', 'endpoint'],
    [
      '0.3',
      ['securitySchemes', 'oauth', 'flows', 'authorizationCode', 'tokenUrl'],
      'https://x.example',
      'authentication',
    ],
    ['1.0', ['securityRequirements'], undefined, 'authentication'],
    ['0.1', ['authentication', 'schemes'], ['Basic'], 'authentication'],
    ['0.3', ['skills', 0, 'security'], [{ key: [] }], 'authentication'],
    ['1.0', ['signatures'], undefined, 'signing-key'],
    ['1.0', ['skills', 0, 'description'], 'Loses parcels.', 'skills'],
    ['1.0', ['version'], '2.0.0', 'other'],
  ])('in a %s card, calls a change of %j to %j one of %s', (generation, path, value, area) => {
    const card = fullCards[generation];
    expect(diff(card, replaceAt(card, path, value))).toMatchObject({ areas: [area], total: 1 });
  });

  it('gives the old and the new endpoint, across generations', () => {
    const { changes } = diff(card03(ENDPOINT), card10('/v2'));
    expect(changes[0]).toEqual({
      area: 'endpoint',
      kind: 'changed',
      path: ['interfaces', '0', 'url'],
      before: ENDPOINT,
      after: 'https://agent.example/v2',
    });
  });

  it('calls out a new signing key, but not a new signature by the same key', () => {
    const signed = (kid, signature) => card10(ENDPOINT, { signatures: signedBy(kid, signature) });
    expect(diff(signed('one', 'a'), signed('one', 'b')).total).toBe(0);
    expect(diff(signed('one', 'a'), signed('two', 'b')).changes).toMatchObject([
      { area: 'signing-key', before: 'one', after: 'two' },
    ]);
  });

  it('matches skills by id, whatever their order', () => {
    const withSkills = (...ids) => card10(ENDPOINT, { skills: ids.map((id) => ({ id })) });
    expect(diff(withSkills('a', 'b', 'b'), withSkills('__proto__', 'a', 'b')).changes).toMatchObject([
      { kind: 'removed', path: ['skills', 'b (2)'] },
      { kind: 'added', path: ['skills', '__proto__'] },
    ]);
  });

  it('lets no number of other changes crowd out a new endpoint', () => {
    const filler = Object.fromEntries(
      Array.from({ length: 500 }, (_, index) => [`field${index}`, 'x'.repeat(900)]),
    );
    const { changes, total } = diff(card10(ENDPOINT), { ...filler, ...card10('https://other.example') });
    expect([total, changes.length, changes[0].area, changes[1].after.length]).toEqual([
      501,
      200,
      'endpoint',
      500,
    ]);
  });

  it('takes any JSON, and finds no change between equals', () => {
    const card = fc.dictionary(fc.constantFrom('skills', 'signatures', 'url', 'security'), fc.jsonValue());
    const holds = fc.property(card, card, (a, b) => {
      expect([diff(a, a).total, diff(a, b).total]).toEqual([0, diff(b, a).total]);
    });
    fc.assert(holds, { seed: 1, numRuns: 200 });
  });
});
