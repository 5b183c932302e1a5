import { expect, it } from '@jest/globals';
import { withoutIds, withoutUrlPaths } from './operands.js';

it.each([
  ['summarise https://news.example/2026/05/prices?id=7 for me', 'summarise news.example for me'],
  ['read HTTP://www.wiki.example:8080#top', 'read wiki.example'],
  ['https://a.example/x/yを要約して', 'a.exampleを要約して'],
])('cuts the URL in "%s" to its host', (need, rest) => {
  expect(withoutUrlPaths(need)).toBe(rest);
});

it.each([
  ['the balance of 0x742d35Cc6634C0532925a3b844Bc454e4438f44e', 'the balance of'],
  ['cancel order 0190b7a2-5c3e-7f41-9d2a-6b1e8c4f3a77', 'cancel order'],
])('leaves the id out of "%s"', (need, rest) => {
  expect(withoutIds(need)).toBe(rest);
});

it.each([
  'convert mp3/wav files to 3D video with x402 payments',
  'internationalisation-and-localisation by iso-3166-country-codes',
  '0190b7a2-5c3e-7f41-9d2a-6b1e8c4f3a77',
  'https://gateway.example/agents/refunds',
])('leaves "%s" as it is', (need) => {
  expect(withoutIds(withoutUrlPaths(need))).toBe(need);
});
