import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import { fetchOnce, loopbackEgress, pathsAsked } from '../../../../test/support/outbound.js';
import { reply, startSite, stopSites } from '../../../../test/support/site.js';
import { certificateFor } from '../../../../test/support/tls.js';
import { egressOptionsOf } from '../egress.js';
import { ForwardProxy } from './proxy.js';

const BASIC = `Basic ${btoa('me:p@ss')}`;
const ONE_REQUEST = { purpose: 'proof' };
let certificate;
let origin;

beforeAll(async () => {
  certificate = await certificateFor(['agent.example']);
  origin = createServer(certificate, ({ headers }, response) => response.end(JSON.stringify(headers)));
  await once(origin.listen(0, '127.0.0.1'), 'listening');
});
afterEach(stopSites);
afterAll(() => new Promise((resolve) => origin.close(resolve)));

/** Whatever it is asked for, it answers itself or tunnels to the test's own server. */
async function startProxy({ status = 200, except, answers = [] } = {}) {
  const proxy = await startSite({ '*': reply(status, 'proxied') });
  proxy.server.on('connect', ({ url, headers }, socket) => {
    proxy.requests.push({ url, path: url, headers });
    socket.on('error', () => {}).write(`HTTP/1.1 ${status} X\r\n\r\n`);
    if (status !== 200) return socket.end();
    socket.pipe(connect(origin.address().port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  const egress = loopbackEgress({
    allowNetworks: ['127.0.0.0/9'],
    proxy: { url: `http://me:p%40ss@${proxy.host}:${proxy.port}`, except },
    resolver: async () => answers,
    ca: certificate.cert,
  });
  return { proxy, fetch: (url) => fetchOnce(egress, url, ONE_REQUEST) };
}

it('gives the proxy plain http as a whole URL', async () => {
  const { proxy, fetch } = await startProxy();
  expect(await fetch('http://agent.example/a?b')).toMatchObject({ status: 200, zone: 'public' });
  expect(proxy.requests).toMatchObject([
    { url: 'http://agent.example/a?b', headers: { host: 'agent.example', 'proxy-authorization': BASIC } },
  ]);
});

it("tunnels https, checks the certificate, and keeps the proxy's credentials from the host", async () => {
  const { proxy, fetch } = await startProxy();
  const headers = JSON.parse((await fetch('https://agent.example/')).body);
  expect([headers.host, headers['proxy-authorization']]).toEqual(['agent.example', undefined]);
  expect(proxy.requests).toMatchObject([
    { url: 'agent.example:443', headers: { 'proxy-authorization': BASIC } },
  ]);
  expect(await fetch('https://other.example/')).toMatchObject({ reason: 'tls-failed' });
});

it('still judges addresses, and names that resolve', async () => {
  const refused = await startSite({}, { host: process.platform === 'linux' ? '127.200.0.1' : '::1' });
  const { proxy, fetch } = await startProxy({ answers: [refused.host] });
  for (const host of [refused.host.replace('::1', '[::1]'), 'agent.example']) {
    expect(await fetch(`http://${host}:${refused.port}`)).toMatchObject({ reason: 'address-refused' });
  }
  expect([...proxy.requests, ...refused.requests]).toEqual([]);
});

it('leaves no inside name to the proxy', async () => {
  const { fetch } = await startProxy();
  expect(await fetch('http://wiki/')).toMatchObject({ reason: 'dns-failed' });
});

it.each([
  ['10.96.0.1', '10.96.0.1', false],
  ['desk.shop.svc.cluster.local', '10.96.3.4', false],
  ['agent.example', '10.1.2.3', true],
])('inside a cluster, serves %s at %s: %s', (host, address, isServed) => {
  const env = { ROLLCALL_PROXY_URL: 'http://proxy.example:3128', KUBERNETES_SERVICE_HOST: '10.96.0.1' };
  expect(new ForwardProxy(egressOptionsOf(readSettings(env)).proxy).serves(host, [address])).toBe(isServed);
});

it('goes straight to a host that is excepted', async () => {
  const site = await startSite();
  const { proxy, fetch } = await startProxy({ except: ['corp.example'], answers: [site.host] });
  await fetch(`http://a.corp.example:${site.port}/a`);
  expect([pathsAsked(site), proxy.requests]).toEqual([['/a'], []]);
});

it.each(['http', 'https'])('blames no %s host for a proxy that refuses us or is away', async (scheme) => {
  const { proxy, fetch } = await startProxy({ status: 407 });
  const blameless = { reason: 'deferred', detail: expect.stringContaining('ROLLCALL_PROXY_URL') };
  expect(await fetch(`${scheme}://agent.example/`)).toMatchObject(blameless);
  await proxy.stop();
  expect(await fetch(`${scheme}://agent.example/`)).toMatchObject(blameless);
});

it('reports a host that the proxy cannot reach', async () => {
  const { fetch } = await startProxy({ status: 502 });
  expect(await fetch('https://agent.example/')).toMatchObject({
    reason: 'connect-failed',
    unconnected: true,
  });
});

it.each([
  ['corp.example', [], false],
  ['a.corp.example', [], false],
  ['notcorp.example', [], true],
  ['a.lab.example', [], false],
  ['a.example', ['10.1.2.3'], false],
  ['a.example', ['192.168.0.1'], true],
  ['a.example', ['127.0.0.1'], false],
])('decides whether %s at %j goes through the proxy: %s', (host, addresses, served) => {
  const except = ['Corp.example', '*.lab.example', '10.0.0.0/8'];
  expect(new ForwardProxy({ url: 'http://proxy.example', except }).serves(host, addresses)).toBe(served);
});
