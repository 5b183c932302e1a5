import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { afterEach, describe, expect, it } from '@jest/globals';
import { fetchOnce, loopbackEgress } from '../../../../test/support/outbound.js';
import { reply, startSite, stopSites } from '../../../../test/support/site.js';

afterEach(stopSites);

async function read(handler, request = {}, options = {}) {
  const site = await startSite({ '/': handler });
  return fetchOnce(loopbackEgress(options), site.origin, request);
}

const endless =
  (chunk, headers = {}) =>
  (_request, response) => {
    const timer = setInterval(() => response.write(chunk), 2);
    response.writeHead(200, headers).on('close', () => clearInterval(timer));
  };

describe.each([
  ['identity', String],
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a body in %s', (encoding, encode) => {
  const serve = (length) => reply(200, encode('a'.repeat(length)), { 'content-encoding': encoding });

  it('is read up to exactly the cap', async () => {
    expect(await read(serve(1024))).toMatchObject({ body: Buffer.alloc(1024, 'a'), truncated: false });
  });

  it.each([1025, 2_000_000])('is too large at %i decoded bytes', async (length) => {
    expect(await read(serve(length))).toMatchObject({ reason: 'too-large' });
  });

  it('is cut when its start will do', async () => {
    expect(await read(serve(5000), { truncate: true })).toMatchObject({
      body: Buffer.alloc(1024, 'a'),
      truncated: true,
    });
  });

  it('may be absent', async () => {
    expect(await read(reply(304, '', { 'content-encoding': encoding }))).toMatchObject({ status: 304 });
  });
});

it('keeps the status of a long error page', async () => {
  expect(await read(reply(404, 'a'.repeat(5000)))).toMatchObject({ status: 404, truncated: true });
});

it('stops a body that never ends', async () => {
  expect(await read(endless('a'.repeat(500)))).toMatchObject({ reason: 'too-large' });
});

it('stops endless compressed data that decodes to nothing', async () => {
  const nothing = Buffer.concat(Array(1000).fill(gzipSync('')));
  expect(await read(endless(nothing, { 'content-encoding': 'gzip' }))).toMatchObject({ reason: 'too-large' });
});

it('ends a dripping body at the deadline', async () => {
  const outcome = await read(endless('a'), {}, { timeoutMs: 2000 });
  expect(outcome).toMatchObject({ reason: 'timeout', unconnected: false });
});

it.each([
  [
    'is shorter than its stated length',
    (_, { socket }) => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nMARKER'),
  ],
  ['is not compressed as stated', reply(200, 'MARKER', { 'content-encoding': 'gzip' })],
  ['is not HTTP', (_, { socket }) => socket.end('MARKER\r\n\r\n')],
])('fails a reply that %s, without quoting it', async (_case, handler) => {
  const outcome = await read(handler);
  expect(outcome.reason).toBe('connection-broken');
  expect(JSON.stringify(outcome)).not.toContain('MARKER');
});

describe('the first event', () => {
  const stream = { 'content-type': 'text/event-stream; charset=utf-8' };
  const firstEventOf = async (handler) => String((await read(handler, { firstEvent: true })).body);

  it('is taken from a stream that stays open, past comments and empty events', async () => {
    const events =
      ': hello\r\n\r\nid: 1\ndata:\n\nevent: message\ndata: {"a":\ndata: "é"}\n\ndata: second\n\n';
    expect(await firstEventOf(endless(events, stream))).toBe('{"a":\n"é"}');
  });

  it('is taken from a stream that closes without a blank line', async () => {
    expect(await firstEventOf(reply(200, 'data: only', stream))).toBe('only');
  });

  it('is not looked for in other types', async () => {
    expect(await firstEventOf(reply(200, 'data: text\n\n'))).toBe('data: text\n\n');
  });
});

it.each([
  ['ends with its connection', 'HTTP/1.0 200 OK\r\n\r\nbody', 200, 'body'],
  ['is a 304 with the length of the full body', 'HTTP/1.1 304 Same\r\ncontent-length: 99\r\n\r\n', 304, ''],
  [
    'follows early hints',
    'HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok',
    200,
    'ok',
  ],
  ['is longer than its stated length', 'HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nok and more', 200, 'ok'],
  [
    'has headers named like built-ins',
    'HTTP/1.0 200 OK\r\n__proto__: a\r\nconstructor: b\r\n\r\nok',
    200,
    'ok',
  ],
])('reads a reply that %s', async (_case, raw, status, body) => {
  expect(await read((_, { socket }) => socket.end(raw))).toMatchObject({ status, body: Buffer.from(body) });
});
