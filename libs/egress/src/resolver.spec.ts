import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { createResolver } from './resolver.js';

const dns = createSocket('udp4');
let folder;
let resolve;

/** Knows one A record, for any name that contains "known" (RFC 1035 §4.1). */
function answer(query) {
  const question = query.subarray(12, query.indexOf(0, 12) + 5);
  const found = question.includes('known') && question.readUInt16BE(question.length - 4) === 1;
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(found), 0, 0, 0, 0];
  const record = found ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 9] : [];
  return Buffer.from([...header, ...question, ...record]);
}

beforeAll(async () => {
  dns.on('message', (query, { port, address }) => dns.send(answer(query), port, address));
  await once(dns.bind(0, '127.0.0.1'), 'listening');
  folder = await mkdtemp(join(tmpdir(), 'hosts-'));
  const hostsFile = join(folder, 'hosts');
  await writeFile(
    hostsFile,
    '# 127.0.0.7 old.test\r\n127.0.0.2\tGateway known.local.test # old.test\r\n::1 gateway\r\n',
  );
  resolve = createResolver({ servers: [`127.0.0.1:${dns.address().port}`], intranet: true, hostsFile });
});

afterAll(async () => {
  dns.close();
  await rm(folder, { recursive: true });
});

it.each([
  ['asks the configured server', 'known.test', ['127.0.0.9']],
  ['gives every address in the hosts file', 'gateway', ['127.0.0.2', '::1']],
  ['puts the hosts file before DNS', 'known.local.test', ['127.0.0.2']],
  ['skips comments in the hosts file', 'old.test', []],
  ['never asks DNS about localhost', 'known.localhost', ['127.0.0.1', '::1']],
  ['never asks DNS about .invalid', 'known.invalid', []],
])('%s', async (_behaviour, name, addresses) => {
  expect(await resolve(name)).toEqual(addresses);
});
