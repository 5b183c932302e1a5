import { expect, it } from '@jest/globals';
import { analyse } from './analyser.js';
import { withoutDisclaimers } from './disclaimers.js';

it.each([
  ['Tracks parcels. It does not cancel orders or issue refunds.', 'Tracks parcels'],
  ["Tracks parcels but can't issue refunds; prints labels.", 'Tracks parcels, prints labels'],
  ['Cannot issue refunds, but tracks parcels.', 'Tracks parcels'],
  ['Tracks parcels and never issues refunds.', 'Tracks parcels'],
  ['Tracks parcels (not for refunds) and prints labels.', 'Tracks parcels, prints labels'],
  ['Tracks parcels. Refunds are not supported.', 'Tracks parcels'],
  ['Tracks parcels. No refunds, returns or exchanges.', 'Tracks parcels'],
  ['Tracks parcels, not refunds.', 'Tracks parcels'],
  ['An order tracker that does not cancel orders or issue refunds.', 'An order tracker'],
  ['Tells you the order status and cannot issue refunds.', 'Tells the order status'],
  ['Tracks parcels. Note that it does not issue refunds.', 'Tracks parcels. Note'],
  ['Tracks parcels. Refunds not supported.', 'Tracks parcels'],
  ['Tracks parcels. Refunds cannot be issued by this agent.', 'Tracks parcels'],
  ['Tracks parcels and cannot be used for refunds.', 'Tracks parcels'],
  ['Tracks parcels. Does not handle:\n- refunds\n- returns\nPrints labels.', 'Tracks parcels, prints labels'],
  ['It does not refund. It can:\n- track parcels', 'Tracks parcels'],
  ['Tracks parcels. It does not cancel orders\n    or issue refunds.', 'Tracks parcels'],
  ['Tracks parcels. It does not handle payments (refunds, chargebacks).', 'Tracks parcels'],
  ["Don't waste time, let it file your expenses.", 'Let it file expenses'],
  [
    'A translator that does not store your data and supports forty languages.',
    'A translator, supports forty languages',
  ],
  ['Tracks parcels. Does not handle refunds and returns of goods.', 'Tracks parcels'],
  ['No setup, just ask about:\n- visas', 'visas'],
  ['Tracks parcels. Do Not Use for refunds.', 'Tracks parcels'],
  ['Tracks parcels. Does not process payments and refunds directly.', 'Tracks parcels'],
  ['Answers anything except refunds.', 'Answers anything'],
])('reads %j as %j', (text, affirmed) => {
  expect(analyse(withoutDisclaimers(text))).toEqual(analyse(affirmed));
});

it.each([
  'Finds invoices that do not match their orders.',
  "Can't log in? Resets your password.",
  'Helps when you cannot connect to the VPN.',
  'Never miss a deadline.',
  'Finds expenses not covered by insurance.',
  'Translates languages not supported elsewhere.',
  'A linter for code that does not compile.',
  'Recovers files that cannot be opened.',
  'No code platform that builds websites.',
  'Does not need an account and converts PDFs.',
  'Manages Do Not Disturb schedules.',
  'Keeps the books of not for profit clubs.',
  'Does not only translate contracts.',
  'No more lost receipts.',
  'No code needed, builds a website in minutes.',
])('leaves %j as it is', (text) => expect(withoutDisclaimers(text)).toBe(text));
