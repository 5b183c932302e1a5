import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, expect, it } from '@jest/globals';
import { fetchOnce, loopbackEgress, pathsAsked } from '../../../../test/support/outbound.js';
import { redirect, reply, startSite, stopSites } from '../../../../test/support/site.js';
import { vetUrl } from '../guard/url.js';
import { followRedirect } from './redirect.js';

afterEach(stopSites);

const post = {
  method: 'POST',
  body: '{}',
  headers: { 'content-type': 'application/json', authorization: 'secret' },
};
const follow = (status, location, policy = 'all') =>
  followRedirect(
    { ...post, target: vetUrl('https://a.example/x') },
    { status, headers: { location } },
    policy,
  );

it.each([
  [307, 'same-method', 'POST'],
  [308, 'all', 'POST'],
  [303, 'all', 'GET'],
  [301, 'same-method', undefined],
  [307, 'none', undefined],
  [304, 'all', undefined],
])('answers a %i under "%s" with %s', (status, policy, method) => {
  const next = follow(status, '/y', policy);
  expect([next?.method, next?.body]).toEqual([method, method === 'POST' ? '{}' : undefined]);
});

it.each([
  'http://a.example/x',
  'ftp://a.example/',
  'https://name@b.example/',
  'https://a.example:25/',
  'https://[',
])('refuses a redirect from https to %s', (location) =>
  expect(follow(302, location)).toMatchObject({ reason: 'redirect-refused' }),
);

it('keeps credentials within their origin', () => {
  expect(follow(307, '/y').headers).toEqual(post.headers);
  expect(follow(307, 'https://a.example:8443/y').headers).toEqual({ 'content-type': 'application/json' });
});

it('reads a location that is written in UTF-8', () => {
  expect(follow(302, Buffer.from('/é').toString('latin1')).target.path).toBe('/%C3%A9');
});

it('follows five redirects and records them, but not six', async () => {
  const site = await startSite({
    '/0': reply(200),
    '/robots.txt': reply(404),
    '*': ({ path }, response) =>
      response.writeHead(301, { location: String(Number(path.slice(1)) - 1) }).end(),
  });
  const hops = [4, 3, 2, 1, 0].map((step) => ({ status: 301, to: site.url(`/${step}`) }));
  expect(await fetchOnce(loopbackEgress(), site.url('/5'))).toMatchObject({ url: site.url('/0'), hops });
  expect(await fetchOnce(loopbackEgress(), site.url('/6'))).toMatchObject({ reason: 'too-many-redirects' });
});

it('obeys the robots.txt of the host that it is sent to', async () => {
  const other = await startSite({ '/robots.txt': reply(200, 'User-agent: *\nDisallow: /') });
  const site = await startSite({ '/': redirect(302, other.url('/card')) });
  const outcome = await fetchOnce(loopbackEgress(), site.origin);
  expect(outcome).toMatchObject({ reason: 'robots-disallowed', url: other.url('/card') });
  expect(pathsAsked(other)).toEqual(['/robots.txt']);
});

it('keeps one deadline over all hops', async () => {
  const site = await startSite({ '/': (...args) => delay(750).then(() => redirect(302, '/')(...args)) });
  expect(await fetchOnce(loopbackEgress({ timeoutMs: 2000 }), site.origin)).toMatchObject({
    reason: 'timeout',
  });
});
