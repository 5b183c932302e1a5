import { afterEach, expect, it } from '@jest/globals';
import { loopbackEgress } from '../../../test/support/outbound.js';
import { json, startSite, stopSites } from '../../../test/support/site.js';
import { sendTestMessage } from './test-message.js';

afterEach(stopSites);

async function send(fields, answerTo) {
  const site = await startSite({
    '*': (request, response) => json(answerTo(JSON.parse(request.body)))(request, response),
  });
  const visit = loopbackEgress().visit({ lane: 'routine', patienceMs: 0 });
  const endpoint = { url: site.url('/a2a'), binding: 'JSONRPC', protocolVersion: '1.0', ...fields };
  const outcome = await sendTestMessage(visit, endpoint, { text: 'Hi', reach: 'loopback' });
  visit.close();
  return { outcome, requests: site.requests.map(({ path, body }) => [path, JSON.parse(body)]) };
}

it.each([
  [{ tenant: 'acme' }, '/a2a', { method: 'SendMessage', params: { tenant: 'acme' } }],
  [
    { protocolVersion: '0.1' },
    '/a2a',
    { method: 'tasks/send', params: { message: { parts: [{ type: 'text' }] } } },
  ],
  [
    { binding: 'HTTP+JSON', tenant: 'acme' },
    '/a2a/acme/message:send',
    { message: { parts: [{ text: 'Hi' }] } },
  ],
  [
    { binding: 'HTTP+JSON', protocolVersion: '0.3' },
    '/a2a/v1/message:send',
    { message: { content: [{ text: 'Hi' }] } },
  ],
])('makes one request in the form of %j', async (fields, path, body) => {
  expect((await send(fields, () => ({}))).requests).toMatchObject([[path, body]]);
});

const task = { id: 't', status: { state: 'TASK_STATE_INPUT_REQUIRED' } };

it.each([
  ['a task', ({ id }) => ({ id, result: { task } }), true, 'a task in the state input_required'],
  [
    'a bare task',
    ({ id }) => ({ id, result: { id: 't', status: { state: 'failed' } } }),
    true,
    'state failed',
  ],
  ['the answer to another request', () => ({ id: 1, result: { task } }), false, 'no A2A task or message'],
  ['an echo', ({ id, params }) => ({ id, result: params }), false, 'no A2A task or message'],
  [
    'a made-up state',
    ({ id }) => ({ id, result: { id: 't', status: { state: 'ok' } } }),
    false,
    'no A2A task',
  ],
  ['an error', ({ id }) => ({ id, error: { code: -32603, message: 'Oops' } }), false, 'with error -32603.'],
])('judges %s', async (_name, answerTo, replied, detail) => {
  expect((await send({}, answerTo)).outcome).toMatchObject({
    replied,
    detail: expect.stringContaining(detail),
  });
});
