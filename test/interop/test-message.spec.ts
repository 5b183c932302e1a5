import { afterEach, expect, it } from '@jest/globals';
import { readCard } from '@app/card';
import { sendTestMessage } from '@app/probe';
import { documentAt, loopbackEgress } from '../support/outbound.js';
import { CARD_PATH } from '../support/site.js';
import { servers, startPeer, stopPeers } from './peers.js';

afterEach(stopPeers);

it.each([
  'JavaScript 1.x with 0.3 compatibility',
  'JavaScript 0.3',
  'Python 1.x with 0.3 compatibility',
  'Python 0.3',
  'Go',
])('gets a reply to a test message at every interface: %s', async (name) => {
  const peer = await startPeer(servers[name]);
  const visit = loopbackEgress().visit({ lane: 'routine', patienceMs: 0 });
  const { body, url } = await visit.fetch(
    documentAt(peer.origin + CARD_PATH, { maxBytes: 100_000, headers: { 'a2a-version': '1.0' } }),
  );
  const { interfaces } = readCard(body, { url }).card.profile;
  const replies = await Promise.all(
    interfaces.map((endpoint) => sendTestMessage(visit, endpoint, { text: 'Hi', reach: 'loopback' })),
  );
  visit.close();
  expect(replies).toMatchObject(interfaces.map(() => ({ replied: true })));
  expect(await peer.executions()).toBe(interfaces.length);
});
