import { once } from 'node:events';
import { createServer } from 'node:https';
import { afterEach, describe, expect, it } from '@jest/globals';
import {
  countConnections,
  documentAt,
  fetchOnce,
  loopbackEgress,
  pathsAsked,
} from '../../../test/support/outbound.js';
import { reply, startSite, stopSites } from '../../../test/support/site.js';
import { certificateFor } from '../../../test/support/tls.js';
import { MemoryPacing } from './pacing/store.js';

afterEach(stopSites);

const routine = { lane: 'routine', patienceMs: 0 };

it('sends the request as given, under our name, and joins repeated headers', async () => {
  const site = await startSite({ '/a2a': reply(201, 'done', { Link: ['<a>', '<b>'] }) });
  const request = { method: 'POST', body: 'é', headers: { 'a2a-version': '1.0' } };
  const outcome = await fetchOnce(loopbackEgress(), site.url('/a2a?x=1#part'), request);
  expect(outcome).toMatchObject({
    status: 201,
    headers: { link: '<a>, <b>' },
    body: Buffer.from('done'),
    hops: [],
  });
  expect(site.requests[1]).toMatchObject({ ...request, url: '/a2a?x=1' });
  expect(site.requests.map(({ headers }) => headers['user-agent'])).toEqual(['Rollcall', 'Rollcall']);
});

it('sends back a validator byte for byte', async () => {
  const site = await startSite({ '/': reply(200, '', { etag: 'W/"\u00e9\u00ff"' }) });
  const { headers } = await fetchOnce(loopbackEgress(), site.origin);
  await fetchOnce(loopbackEgress(), site.origin, { headers: { 'if-none-match': headers.etag } });
  expect(site.requests.at(-1).headers['if-none-match']).toBe('W/"\u00e9\u00ff"');
});

it('reports a URL that cannot be fetched', async () => {
  expect(await fetchOnce(loopbackEgress(), 'agent')).toMatchObject({ reason: 'url-invalid', url: 'agent' });
});

describe('connections', () => {
  it('are shared within a visit and end with it', async () => {
    const site = await startSite();
    const connections = countConnections(site);
    const closed = once(site.server, 'connection').then(([socket]) => once(socket, 'close'));
    const visit = loopbackEgress().visit(routine);
    for (const path of ['/a', '/b']) await visit.fetch(documentAt(site.url(path)));
    visit.close();
    await closed;
    expect(connections.count).toBe(1);
    await expect(visit.fetch(documentAt(site.origin))).rejects.toThrow('closed');
  });

  it('do not queue a request behind one that hangs', async () => {
    const site = await startSite({ '/slow': () => {}, '/quick': reply(200) });
    const visit = loopbackEgress().visit(routine);
    const slow = visit.fetch(documentAt(site.url('/slow')));
    expect(await visit.fetch(documentAt(site.url('/quick')))).toMatchObject({ status: 200 });
    visit.close();
    await expect(slow).rejects.toThrow('closed');
  });

  it('are replaced when the server drops one as it is reused', async () => {
    const site = await startSite();
    site.routes['/a'] = (_request, { socket }) => {
      site.routes['/a'] = reply(200);
      socket.destroy();
    };
    expect(await fetchOnce(loopbackEgress(), site.url('/a'))).toMatchObject({ status: 200 });
  });
});

describe('TLS', () => {
  async function fetchSecurely(name, { trusted = true, ...validity } = {}) {
    const certificate = await certificateFor(['agent.test'], validity);
    const server = createServer(certificate, (request, response) => response.end(request.socket.servername));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const egress = loopbackEgress({
      ca: trusted ? certificate.cert : undefined,
      resolver: async () => ['127.0.0.1'],
    });
    return fetchOnce(egress, `https://${name}:${server.address().port}/`).finally(() => server.close());
  }

  it('verifies the name that was asked for', async () => {
    expect(await fetchSecurely('agent.test')).toMatchObject({ status: 200, body: Buffer.from('agent.test') });
  });

  it.each([
    ['for another name', 'other.test', {}],
    ['for another name', '127.0.0.1', {}],
    ['self-signed', 'agent.test', { trusted: false }],
    [
      'expired',
      'agent.test',
      { notBeforeDate: new Date('2001-01-01'), notAfterDate: new Date('2002-01-01') },
    ],
  ])('says that a certificate is %s (%s)', async (cause, name, options) => {
    const outcome = await fetchSecurely(name, options);
    expect(outcome).toMatchObject({ reason: 'tls-failed', detail: expect.stringContaining(cause) });
  });

  it('says when the port speaks plain HTTP', async () => {
    const site = await startSite();
    const outcome = await fetchOnce(loopbackEgress(), `https://${site.host}:${site.port}/`);
    expect(outcome).toMatchObject({
      reason: 'tls-failed',
      detail: expect.stringContaining('does not speak TLS'),
    });
  });
});

describe('the budget', () => {
  const slowRates = { public: 0.01, inside: 0.01 };
  const answering = (reserve) => Object.assign(new MemoryPacing(), { reserve });

  it('holds 500 cards that name one endpoint to one burst', async () => {
    const site = await startSite();
    const egress = loopbackEgress({ rates: slowRates });
    const probe = () => fetchOnce(egress, site.url('/a2a'), { purpose: 'probe', foreign: true });
    const outcomes = await Promise.all(Array.from({ length: 500 }, probe));
    expect(site.requests).toHaveLength(10);
    expect(outcomes.filter(({ reason }) => reason === 'deferred')).toHaveLength(491);
  });

  it('is waited for outside the deadline', async () => {
    const site = await startSite();
    const pacing = answering(async () => ({ granted: true, waitMs: 2200 }));
    const egress = loopbackEgress({ pacing, timeoutMs: 2000 });
    expect(await fetchOnce(egress, site.url('/robots.txt'), { patienceMs: 5000 })).toMatchObject({
      status: 404,
    });
  });

  it('is asked again when the turn comes within the patience', async () => {
    const site = await startSite();
    const grants = [
      { granted: false, retryAfterMs: 5 },
      { granted: true, waitMs: 0 },
    ];
    const egress = loopbackEgress({ pacing: answering(async () => grants.shift()) });
    expect(await fetchOnce(egress, site.url('/robots.txt'), { patienceMs: 10 })).toMatchObject({
      status: 404,
    });
  });

  it('is asked once for the two requests of a check', async () => {
    const site = await startSite();
    const memory = new MemoryPacing();
    const claims = [];
    const pacing = answering((claim) => (claims.push(claim), memory.reserve(claim)));
    await fetchOnce(loopbackEgress({ pacing, rates: slowRates }), site.origin);
    expect([site.requests.length, claims.length]).toEqual([2, 1]);
  });

  it('is no longer waited for once the visit is aborted', async () => {
    const site = await startSite();
    const egress = loopbackEgress({ pacing: answering(async () => ({ granted: true, waitMs: 60_000 })) });
    const visit = egress.visit({ lane: 'routine', patienceMs: 60_000, signal: AbortSignal.timeout(20) });
    await expect(visit.fetch(documentAt(site.origin))).rejects.toMatchObject({ name: 'TimeoutError' });
    expect(site.requests).toEqual([]);
  });
});

it.each(['proof', 'webhook'])('asks no robots.txt and follows no redirect for a %s', async (purpose) => {
  const site = await startSite({ '/a': reply(307, '', { location: '/b' }) });
  expect(await fetchOnce(loopbackEgress(), site.url('/a'), { purpose })).toMatchObject({ status: 307 });
  expect(pathsAsked(site)).toEqual(['/a']);
});

it('does not wait for a body that is not wanted', async () => {
  const site = await startSite({ '/': (_request, response) => response.writeHead(202).flushHeaders() });
  expect(await fetchOnce(loopbackEgress(), site.origin, { maxBytes: 0 })).toMatchObject({ status: 202 });
});
