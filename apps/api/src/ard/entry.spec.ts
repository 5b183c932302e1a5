import { expect, it } from '@jest/globals';
import { listedAgent } from '../../../../test/support/listed-agent.js';
import { entryOf } from './entry.js';

const ID = '01a2d5bd-67b2-748d-9870-d7999e8b3c47';
const entry = (fields) =>
  entryOf({ ...listedAgent(ID), foundBy: {}, ...fields }, [], 'https://registry.example');

it.each([
  ['agents.acme.com', 'urn:air:acme.com:shop:cart', 'urn:air:acme.com:shop:cart'],
  ['acme.com', 'urn:air:Acme.com:shop:cart', 'urn:air:Acme.com:shop:cart'],
  ['acme.com', 'urn:air:rival.com:shop:cart', `urn:air:acme.com:a2a:${ID}`],
  ['acme.com', 'urn:air:acme.com:has space', `urn:air:acme.com:a2a:${ID}`],
  ['acme.com', `urn:air:acme.com:a2a:${ID.replace('01', '02')}`, `urn:air:acme.com:a2a:${ID}`],
  ['[::1]', undefined, `urn:air:---1-:a2a:${ID}`],
])('names an agent on %s whose manifest says %s', (host, identifier, expected) => {
  expect(entry({ host, foundBy: { hook: 'ard', from: '', identifier } }).identifier).toBe(expected);
});

it('escapes what a URI may not hold, and keeps the exact address beside it', () => {
  const cardUrl = 'http://[::1]/a|b%20c?ids[]=100%';
  expect(entry({ cardUrl })).toMatchObject({
    url: 'http://[::1]/a%7Cb%20c?ids%5B%5D=100%25',
    metadata: { cardUrl },
  });
});
