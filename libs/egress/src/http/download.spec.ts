import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, it } from '@jest/globals';
import { documentAt, loopbackEgress } from '../../../../test/support/outbound.js';
import { redirect, reply, startSite, stopSites } from '../../../../test/support/site.js';

const MIB = 1024 * 1024;
const GZIP = { 'content-encoding': 'gzip' };
let visit;

afterEach(() => {
  visit.close();
  return stopSites();
});

async function download(routes, request = {}, options = {}) {
  const site = await startSite(routes);
  visit = loopbackEgress(options).visit({ lane: 'routine', patienceMs: 0 });
  return visit.download({
    ...documentAt(site.url('/list')),
    maxBytes: MIB,
    bodyTimeoutMs: 10_000,
    ...request,
  });
}

it('follows redirects and decodes the body', async () => {
  const { status, hops, body } = await download({
    '/list': redirect(302, '/moved'),
    '/moved': reply(200, gzipSync('a.example\n'), GZIP),
  });
  expect([status, hops.length, String(await buffer(body))]).toEqual([200, 1, 'a.example\n']);
});

it('obeys robots.txt', async () => {
  const outcome = await download({ '/robots.txt': reply(200, 'User-agent: *\nDisallow: /list') });
  expect(outcome.reason).toBe('robots-disallowed');
});

it('gives up on headers that never come', async () => {
  expect(await download({ '/list': () => {} }, {}, { timeoutMs: 2000 })).toMatchObject({ reason: 'timeout' });
});

const partly = (then) => (_request, response) => response.write('a.example\n', () => then(response));

it.each(
  [
    ['is too long', reply(200, Buffer.alloc(MIB + 1)), 'too-large'],
    ['inflates too far', reply(200, gzipSync(Buffer.alloc(8 * MIB)), GZIP), 'too-large'],
    ['is not gzip', reply(200, 'a.example', GZIP), 'connection-broken'],
    [
      'is gzip that stops short',
      reply(200, gzipSync('a.example').subarray(0, -9), GZIP),
      'connection-broken',
    ],
    ['breaks off', partly((response) => response.destroy()), 'connection-broken'],
    ['never ends', partly(() => {}), 'timeout', { bodyTimeoutMs: 200 }],
  ].map(([name, handler, reason, request]) => ({ name, handler, reason, request })),
)('fails a body that $name', async ({ handler, reason, request }) => {
  const { body } = await download({ '/list': handler }, request);
  await expect(buffer(body)).rejects.toMatchObject({ failure: { reason } });
});

it('takes no more from the network than is read', async () => {
  let sent = 0;
  const endless = async (_request, response) => {
    for (; sent < 64; sent++) if (!response.write(Buffer.alloc(MIB))) await once(response, 'drain');
    response.end();
  };
  const { body } = await download({ '/list': endless }, { maxBytes: 64 * MIB });
  await delay(300);
  expect(sent).toBeLessThan(32);
  let bytes = 0;
  for await (const chunk of body) bytes += chunk.length;
  expect(bytes).toBe(64 * MIB);
});
