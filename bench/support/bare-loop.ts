import { randomUUID } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { Client } from 'undici';
import { CARD_PATH } from '../../test/support/site.js';

const CHECKS_AT_ONCE = 200;
const HEADERS = {
  'user-agent': 'Rollcall/0 (A2A agent registry)',
  'accept-encoding': 'gzip, br',
  accept: 'application/json',
};
const CARD_HEADERS = { ...HEADERS, 'if-none-match': '"1"' };
const PROBE_HEADERS = { ...HEADERS, 'content-type': 'application/json' };

const connect = { secureContext: createSecureContext(), maxCachedSessions: 0 };

async function check(cardUrl) {
  const { origin, pathname } = new URL(cardUrl);
  const client = new Client(origin, { connect, allowH2: false });
  const card = await client.request({ method: 'GET', path: pathname, headers: CARD_HEADERS });
  await card.body.dump();
  const probe = await client.request({
    method: 'POST',
    path: pathname.replace(CARD_PATH, '/a2a'),
    headers: PROBE_HEADERS,
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: randomUUID(),
      method: 'tasks/get',
      params: { id: randomUUID() },
    }),
  });
  const { error } = await probe.body.json();
  await client.close();
  if (card.statusCode !== 304 || error.code !== -32001)
    throw new Error(`${cardUrl} did not answer as expected.`);
}

/** Makes the two requests of a recheck for each card, on a new connection each, and stores nothing. */
export async function recheckAll(cardUrls) {
  const waiting = cardUrls.values();
  const loop = async () => {
    for (const cardUrl of waiting) await check(cardUrl);
  };
  await Promise.all(Array.from({ length: CHECKS_AT_ONCE }, loop));
}
