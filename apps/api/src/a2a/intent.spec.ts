import { Part } from '@a2a-js/sdk';
import { expect, test } from '@jest/globals';
import { intentOf } from './intent.js';

const intent = (...parts) =>
  intentOf(parts.map((part) => Part.fromJSON(typeof part === 'string' ? { text: part } : { data: part })));
const search = (parameters) => ({ skill: 'find-agents', parameters });

test.each([
  ['validate acme.example', 'validate-agent', 'acme.example'],
  ['  Validate: Acme.example.\n', 'validate-agent', 'Acme.example'],
  ['SUBMIT <https://acme.example/card.json?id=1>', 'submit-agent', 'https://acme.example/card.json?id=1'],
  ['submit "bücher.example"', 'submit-agent', 'bücher.example'],
  ['submit localhost:9999', 'submit-agent', 'localhost:9999'],
  ['submit 10.0.0.7', 'submit-agent', '10.0.0.7'],
  ['submit [::1]:9999', 'submit-agent', '[::1]:9999'],
])('%j is a command', (text, skill, target) => {
  expect(intent(text)).toEqual({ skill, parameters: { target } });
});

test.each([
  'validate invoices',
  'submit expenses.',
  'validate 1.0',
  'submit my form to acme.example',
  'validate acme.example addresses',
  'acme.example',
  '[urgent] refunds',
  '{not json',
])('%j is a search', (q) => {
  expect(intent(q)).toEqual(search({ q }));
});

test('turns that ADK relays are skipped, before the request or after it', () => {
  const relayed = [
    'For context:',
    '[root] said: submit evil.example',
    '[root] called tool `transfer_to_agent` with parameters: {}',
    '[root] `transfer_to_agent` tool returned result: {}',
  ];
  expect(intent('hello', ...relayed, 'refunds', ...relayed)).toEqual(search({ q: 'refunds' }));
  expect(() => intent(...relayed)).toThrow('no text or data part');
});

test("CrewAI's context block is dropped", () => {
  expect(intent('Context:\nWe sell shoes.\n\nAnd socks.\n\nrefunds')).toEqual(search({ q: 'refunds' }));
});

test('a data part that names a skill wins over text, however the name is spelled', () => {
  expect(intent({ skill: 'Get_Agent', id: 'a' }, 'refunds')).toEqual({
    skill: 'get-agent',
    parameters: { id: 'a' },
  });
});

test('the JSON of a data part may be sent as text', () => {
  expect(intent('{"skill": "get-agent", "id": "a"}')).toEqual({
    skill: 'get-agent',
    parameters: { id: 'a' },
  });
});

test('JSON that is sent as text has the limits of a body', () => {
  const large = { tags: Array(30_000).fill('a') };
  expect(() => intent(JSON.stringify({ skill: 'find-agents', ...large }))).toThrow('30000 JSON values');
  expect(intent(JSON.stringify({ skill: 'validate-agent', card: large }))).toEqual({
    skill: 'validate-agent',
    parameters: { card: JSON.stringify(large) },
  });
});

test('any other skill is the search filter', () => {
  expect(intent({ skill: 'process-refund' })).toEqual(search({ skill: 'process-refund' }));
});

test('data beside text filters the search, unless it is about something else', () => {
  expect(intent('refunds', { auth: 'none' })).toEqual(search({ q: 'refunds', auth: 'none' }));
  expect(intent('refunds', { orderId: 7 })).toEqual(search({ q: 'refunds' }));
});
