import { expect, it } from '@jest/globals';
import { hasSecondHandRoom } from './second-hand.js';

const ROOT = '/.well-known/agent-card.json';

function at(
  path,
  { host = 'acme.example', name = 'Billing', url = 'https://acme.example/a2a', tenant, ...rest } = {},
) {
  return {
    site: 'acme.example',
    cardUrl: `https://${host}${path}`,
    servedFrom: null,
    cardHash: `${name} ${url} ${tenant}`,
    profile: { name, interfaces: [{ url, tenant }] },
    charged: true,
    ...rest,
  };
}

const original = at('/billing.json');
const other = { name: 'Other' };
const elsewhere = { ...other, servedFrom: 'https://stranger.example/x' };

it.each([
  ['the same card at another path', at('/BILLING.json')],
  ['the same card on another host of the site', at('/billing.json', { host: 'any.acme.example' })],
  ['the same card under a made-up base', at(`/any${ROOT}`)],
  ['a card that differs by a timestamp', at('/any.json', { cardHash: 'other' })],
  [
    'the same bytes with a relative endpoint',
    at('/any/', { url: 'https://acme.example/any/a2a', cardHash: original.cardHash }),
  ],
  ['a card from the site that its URL names', at('/out/stranger.example/x', elsewhere)],
  ['a card whose URL names an address that redirects again', at('/go?to=%2F%2Fshort.example', elsewhere)],
])('holds %s to the share', (_name, card) => {
  expect([0, 1].map((limit) => hasSecondHandRoom([original], card, limit))).toEqual([false, true]);
});

it.each([
  ['another name', at('/other.json', other)],
  ['another endpoint', at('/other.json', { url: 'https://acme.example/other' })],
  ['another tenant', at('/other.json', { tenant: 'other' })],
  ['a redirect within the site', at('/other.json', { ...other, servedFrom: 'https://cdn.acme.example/x' })],
  ["a gateway's card that another site stores", at('/agents/other/card.json', elsewhere)],
  ['such a card that is told apart by its query', at('/card?agent=other', elsewhere)],
  [
    'an inline card of a manifest that another site stores',
    at('/ard.json#urn:air:stranger.example:a', elsewhere),
  ],
  ["the host's own card, though copies came first", at(ROOT)],
  ["the host's own card, wherever it is served from", at(ROOT, { servedFrom: 'https://vendor.example/x' })],
])('has room for %s when the share is used up', (_name, card) => {
  expect(hasSecondHandRoom([original, at('/copy.json')], card, 1)).toBe(true);
});

it('holds the same card at the root of any number of made-up hosts to the share', () => {
  const [first, second, third] = ['a', 'b', 'c'].map((label) => at(ROOT, { host: `${label}.acme.example` }));
  expect([hasSecondHandRoom([first], second, 1), hasSecondHandRoom([first, second], third, 1)]).toEqual([
    true,
    false,
  ]);
});

it('counts copies of agents that were listed with a key, but not those agents', () => {
  const keyed = ['/a.json', '/b.json'].map((path) => at(path, { charged: false }));
  const card = at('/any.json');
  expect([hasSecondHandRoom(keyed, card, 1), hasSecondHandRoom([original, ...keyed], card, 1)]).toEqual([
    true,
    false,
  ]);
});
