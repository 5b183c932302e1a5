import { expect, it } from '@jest/globals';
import { withoutOperands } from './operands.js';

it.each([
  ['summarise https://news.example/2026/05/prices?id=7 for me', 'summarise https://news.example for me'],
  ['HTTP://wiki.example:8080#top', 'HTTP://wiki.example:8080'],
  ['https://a.example/x/yを要約して', 'https://a.exampleを要約して'],
  ['the balance of 0x742d35Cc6634C0532925a3b844Bc454e4438f44e', 'the balance of'],
  ['cancel order 0190b7a2-5c3e-7f41-9d2a-6b1e8c4f3a77', 'cancel order'],
])('reads "%s" as "%s"', (need, rest) => {
  expect(withoutOperands(need)).toBe(rest);
});

it.each([
  'convert mp3/wav files to 3D video with x402 payments',
  'internationalisation-and-localisation by iso-3166-country-codes',
  '0190b7a2-5c3e-7f41-9d2a-6b1e8c4f3a77',
])('leaves "%s" as it is', (need) => {
  expect(withoutOperands(need)).toBe(need);
});
