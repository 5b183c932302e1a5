import { setTimeout as delay } from 'node:timers/promises';
import { afterEach, describe, expect, it } from '@jest/globals';
import { endpoint } from '../../../test/support/agent.js';
import { loopbackEgress } from '../../../test/support/outbound.js';
import { errorInfo, rpcError, rpcResult, rpcServer } from '../../../test/support/replies.js';
import { CARD_PATH, html, json, redirect, reply, startSite, stopSites } from '../../../test/support/site.js';
import { Prober } from './prober.js';

afterEach(stopSites);

const taskNotFound = rpcError(-32001, 'Task not found', { data: [errorInfo('TASK_NOT_FOUND')] });
const restTaskNotFound = json(
  { error: { code: 404, details: [errorInfo('TASK_NOT_FOUND')] } },
  { status: 404 },
);
const rules = ({ findings }) => findings.map(({ rule }) => rule);

/** A site with `handler` at `/a2a`, and a way to probe it as one of its own cards would. */
async function setUp(handler, { routes = {}, shareMs = 60_000, timeoutMs = 5000 } = {}) {
  const site = await startSite({ '/a2a': handler, ...routes });
  const egress = loopbackEgress({ timeoutMs });
  const prober = new Prober({ shareMs });
  const open = (signal?) => egress.visit({ lane: 'routine', patienceMs: 0, signal });
  const target = (fields = {}) => ({
    url: site.url('/a2a'),
    binding: 'JSONRPC',
    protocolVersion: '0.3',
    path: '/url',
    announcesAuth: false,
    cardUrl: site.url(CARD_PATH),
    reach: 'loopback',
    ...fields,
  });
  async function probe(fields = {}, plan?, { signal, ...options } = { cardIsNew: !plan }) {
    const visit = open(signal);
    return prober.probe(visit, target(fields), plan, options).finally(() => visit.close());
  }
  const probes = () => site.requests.filter(({ path }) => path !== '/robots.txt');
  return { site, prober, open, target, probe, probes };
}

describe('verdicts', () => {
  const secret = 'SECRET-IN-THE-BODY';

  it.each([
    ['a working agent', endpoint(), 'live', 'task-lookup-answered', []],
    [
      'an agent of another version',
      endpoint(['GetTask']),
      'live',
      'task-lookup-answered',
      ['endpoint-version-mismatch'],
    ],
    [
      'a send-only agent',
      rpcServer({ 'message/send': rpcError(-32602, secret) }),
      'live',
      'send-only',
      ['task-lookup-unsupported'],
    ],
    [
      'an agent that runs on an empty send',
      rpcServer({ 'message/send': rpcResult(secret) }),
      'live',
      'send-only',
      ['task-lookup-unsupported', 'empty-send-accepted'],
    ],
    ['a paid endpoint', json({ accepts: [secret] }, { status: 402 }), 'protected', 'payment-required', []],
    [
      'a challenge',
      reply(401, secret, { 'www-authenticate': 'Bearer' }),
      'protected',
      'credentials-required',
      ['endpoint-auth-undeclared'],
    ],
    [
      'an unannounced 401',
      reply(401, secret),
      'unconfirmed',
      'credentials-unannounced',
      ['endpoint-auth-undeclared'],
    ],
    [
      'a suspended deployment',
      reply(402, secret),
      'unconfirmed',
      'payment-unannounced',
      ['endpoint-payment-undeclared'],
    ],
    [
      'malformed JSON',
      reply(200, `{"${secret}":`),
      'broken',
      'reply-unreadable',
      ['endpoint-reply-unreadable'],
    ],
    [
      'an unknown error',
      rpcServer({ 'tasks/get': rpcError(-32050, secret) }),
      'unconfirmed',
      'answer-unclear',
      ['endpoint-answer-unclear'],
    ],
    ['a bot filter', html(secret, 403), 'unconfirmed', 'probe-blocked', ['endpoint-blocks-clients']],
    ['a stub', rpcResult(secret), 'unconfirmed', 'catch-all', ['task-lookup-unsupported']],
    ['a 404', reply(404, secret), 'broken', 'endpoint-not-found', ['endpoint-not-found']],
    ['a page', html(secret), 'broken', 'not-a2a', ['endpoint-not-a2a']],
    ['a huge page', html(secret.repeat(100_000)), 'broken', 'not-a2a', ['endpoint-not-a2a']],
    ['another JSON-RPC service', rpcError(-32601, secret), 'broken', 'not-a2a', ['endpoint-not-a2a']],
    [
      'an MCP server',
      rpcError(-32000, secret, { id: null, status: 406 }),
      'broken',
      'mcp-server',
      ['endpoint-not-a2a'],
    ],
    [
      'a refused version',
      rpcError(-32009, secret),
      'broken',
      'version-refused',
      ['endpoint-version-mismatch'],
    ],
    [
      'a redirect loop',
      redirect(307, '/a2a'),
      'broken',
      'endpoint-redirects',
      ['endpoint-redirect-breaks-clients'],
    ],
    ['a server error', reply(500, secret), 'down', 'server-error', ['endpoint-unreachable']],
    [
      'a hang-up',
      (_request, response) => response.destroy(),
      'down',
      'connection-broken',
      ['endpoint-unreachable'],
    ],
  ])(
    'judges %s, in the same words each time and with none of its own',
    async (_name, handler, status, reason, found) => {
      const { probe } = await setUp(handler);
      const first = await probe();
      expect(first.verdict).toMatchObject({ status, reason });
      expect(rules(first)).toEqual(found);
      expect(JSON.stringify(first)).not.toContain(secret);

      const second = await probe({}, first.plan);
      expect(second.plan).toBe(first.plan);
      expect([second.verdict.detail, second.findings]).toEqual([first.verdict.detail, first.findings]);
    },
  );

  it('forgets a 404 once the endpoint asks for the credentials that the card announces', async () => {
    const { site, probe } = await setUp(reply(404));
    const { plan } = await probe({ announcesAuth: true });
    site.routes['/a2a'] = reply(401);
    const { verdict, findings } = await probe({ announcesAuth: true }, plan);
    expect(verdict).toMatchObject({ status: 'protected', reason: 'credentials-required' });
    expect(verdict.detail).not.toContain('404');
    expect(findings).toEqual([]);
  });

  it.each([
    ['a plain 402', reply(402), { announcesPayment: true }, 'payment-required'],
    [
      'a refusal under HTTP 200',
      rpcError(-32600, 'Authentication token is missing'),
      { announcesAuth: true },
      'credentials-required',
    ],
    ['a redirect to sign in', redirect(302, '/login?rd=%2Fa2a'), { announcesAuth: true }, 'sign-in-required'],
    ['a followed redirect to sign in', redirect(307, '/login'), { announcesAuth: true }, 'sign-in-required'],
  ])('takes %s for protection only if the card explains it', async (_name, handler, fields, reason) => {
    const { site, probe } = await setUp(handler, { routes: { '/login': html() } });
    expect(await probe(fields)).toMatchObject({
      verdict: { status: 'protected', reason },
      call: { url: site.url('/a2a') },
    });
    expect((await probe()).call).toBeUndefined();
  });

  it('says when no connection was made', async () => {
    const { site, probe } = await setUp(endpoint());
    await site.stop();
    expect((await probe()).verdict).toMatchObject({
      status: 'down',
      reason: 'connect-failed',
    });
  });

  it('gives no verdict on a 429', async () => {
    const { probe } = await setUp(reply(429, '', { 'retry-after': '120' }));
    expect(await probe()).toMatchObject({ reason: 'deferred', retryAfterMs: 120_000 });
  });

  it('stays away only if robots.txt names Rollcall', async () => {
    const disallow = (agent) => ({
      routes: { '/robots.txt': reply(200, `User-agent: ${agent}\nDisallow: /`) },
    });
    const [named, unnamed] = [
      await setUp(endpoint(), disallow('Rollcall')),
      await setUp(endpoint(), disallow('*')),
    ];
    expect((await named.probe()).verdict).toMatchObject({
      status: 'unconfirmed',
      reason: 'probe-disallowed',
    });
    expect(named.probes()).toEqual([]);
    expect((await unnamed.probe()).verdict.status).toBe('live');
  });

  it.each(['SLIM', 'https://bindings.example/websocket'])(
    'leaves a %s interface unconfirmed',
    async (binding) => {
      const { site, probe } = await setUp(endpoint());
      const result = await probe({ binding, url: `${site.host}:${site.port}` });
      expect(result).toMatchObject({
        verdict: { status: 'unconfirmed', reason: 'binding-not-probed' },
        findings: [],
      });
      expect(site.requests).toEqual([]);
    },
  );

  it('does not reach loopback for a card from elsewhere', async () => {
    const { site, probe } = await setUp(endpoint());
    const result = await probe({ reach: 'private' });
    expect(result.verdict).toMatchObject({ status: 'broken', reason: 'endpoint-not-public' });
    expect(result.verdict.detail).toContain(site.url('/a2a'));
    expect(result.findings).toMatchObject([{ path: '/url', fix: expect.stringContaining('public URL') }]);
    expect(site.requests).toEqual([]);
  });
});

describe('requests', () => {
  it('asks a 1.0 agent with the version header and the tenant', async () => {
    const { probe, probes } = await setUp(taskNotFound);
    await probe({ protocolVersion: '1.0', tenant: 'acme' });
    const [{ headers, body }, ...others] = probes();
    expect(headers).toMatchObject({
      'a2a-version': '1.0',
      accept: 'application/json, application/a2a+json',
      'content-type': 'application/json',
    });
    expect(JSON.parse(body)).toMatchObject({
      method: 'GetTask',
      params: { id: expect.any(String), tenant: 'acme' },
    });
    expect(others).toEqual([]);
  });

  it('asks a 0.3 agent with no version header, and rechecks it with one request', async () => {
    const { probe, probes } = await setUp(endpoint());
    await probe({}, (await probe()).plan);
    const methods = probes().map(({ body }) => JSON.parse(body).method);
    expect(methods).toEqual(['tasks/get', 'rollcall-no-such-operation', 'tasks/get']);
    expect(probes().filter(({ headers }) => 'a2a-version' in headers)).toEqual([]);
  });

  it('sends a send-only agent one send, with nothing in it', async () => {
    const { probe, probes } = await setUp(rpcServer({ 'message/send': rpcError(-32602) }));
    await probe({}, (await probe()).plan, { thorough: true });
    const sends = probes()
      .map(({ body }) => JSON.parse(body))
      .filter(({ method }) => /send/i.test(method));
    expect(sends.map(({ params }) => params)).toEqual([{}]);
  });

  it.each([
    ['/a2a', { protocolVersion: '1.0' }, /^\/a2a\/tasks\/[\w-]{36}$/, []],
    ['/a2a/?key=1', { protocolVersion: '0.3' }, /^\/a2a\/v1\/tasks\/[\w-]{36}\?key=1$/, []],
    ['/a2a', { protocolVersion: '1.0', tenant: 'a/b' }, /^\/a2a\/a%2Fb\/tasks\//, []],
    [
      '/a2a',
      { protocolVersion: '1.0', tenant: 'acme' },
      /^\/acme\/a2a\/tasks\//,
      ['endpoint-tenant-misplaced'],
    ],
    ['/a2a', { binding: 'JSONRPC' }, /^\/a2a\/tasks\//, ['task-lookup-unsupported']],
  ])('finds the tasks of %s %j at %s', async (path, fields, served, found) => {
    const serve = (request, response) =>
      (served.test(request.url) ? restTaskNotFound : reply(404))(request, response);
    const { site, probe } = await setUp(reply(400), { routes: { '*': serve } });
    const result = await probe({ url: site.url(path), binding: 'HTTP+JSON', ...fields });
    expect([result.verdict.status, rules(result)]).toEqual(['live', found]);
  });

  it.each([
    ['a contextId', {}, ({ body }) => JSON.parse(body).params.contextId, -32602, 'task-lookup-unsupported'],
    [
      "the card's spelling of the version",
      { protocolVersion: '1.0', claimedVersion: '1.0.0' },
      ({ headers }) => headers['a2a-version'] === '1.0.0',
      -32009,
      'endpoint-version-spelling',
    ],
  ])('adds %s for a server that insists', async (_name, fields, isSatisfied, code, rule) => {
    const { probe } = await setUp((request, response) =>
      (isSatisfied(request) ? taskNotFound : rpcError(code))(request, response),
    );
    const result = await probe(fields);
    expect([result.verdict.status, rules(result)]).toEqual(['live', [rule]]);
  });

  it('repeats the POST after a 307, and notes the redirect', async () => {
    const { site, probe } = await setUp(redirect(307, '/a2a/'), { routes: { '/a2a/': endpoint() } });
    const { verdict, findings } = await probe();
    expect(verdict.status).toBe('live');
    expect(findings).toMatchObject([
      { rule: 'endpoint-redirected', message: expect.stringContaining(site.url('/a2a/')) },
    ]);
  });

  it('does not follow a 301 to a welcome page', async () => {
    const { probe, probes } = await setUp(redirect(301, '/a2a/'), { routes: { '/a2a/': html() } });
    const result = await probe();
    expect([result.verdict.status, rules(result)]).toEqual(['broken', ['endpoint-redirect-breaks-clients']]);
    expect(probes()).toHaveLength(1);
  });

  it('judges the first event of a stream that stays open', async () => {
    const { probe } = await setUp(async ({ body }, response) => {
      const { id, method } = JSON.parse(body);
      const event = JSON.stringify({
        jsonrpc: '2.0',
        id,
        error: { code: method === 'tasks/get' ? -32001 : -32601 },
      });
      response
        .writeHead(200, { 'content-type': 'text/event-stream' })
        .write(`: hello\n\ndata: ${event.slice(0, 20)}`);
      await delay(10);
      response.write(`${event.slice(20)}\n\n`);
    });
    expect((await probe()).verdict.status).toBe('live');
  });

  it('reports a stream with no event as a timeout', async () => {
    const silent = (_request, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': hello\n\n');
    const { probe } = await setUp(silent, { timeoutMs: 2000 });
    expect((await probe()).verdict).toMatchObject({ status: 'down', reason: 'timeout' });
  });
});

describe('the call', () => {
  it('is in the version that worked, and absent while nothing works', async () => {
    const { site, probe } = await setUp(endpoint(['GetTask']));
    const call = { url: site.url('/a2a'), binding: 'JSONRPC', protocolVersion: '1.0', streamingOnly: false };
    expect((await probe()).call).toEqual(call);
    site.routes['/a2a'] = reply(404);
    expect((await probe()).call).toBeUndefined();
  });

  it('goes to the end of a redirect, from the check at which that appears', async () => {
    const { site, probe } = await setUp(endpoint(), { routes: { '/new': endpoint() } });
    const { plan } = await probe();
    site.routes['/a2a'] = redirect(307, '/new');
    const moved = await probe({}, plan);
    expect(moved.call.url).toBe(site.url('/new'));
    expect((await probe({}, moved.plan)).plan).toBe(moved.plan);
  });

  it("goes to the base of an HTTP+JSON interface's redirect", async () => {
    const serve = (request, response) =>
      (request.path.startsWith('/new/')
        ? restTaskNotFound
        : redirect(308, request.path.replace('/a2a', '/new')))(request, response);
    const { site, probe } = await setUp(reply(404), { routes: { '*': serve, '/robots.txt': reply(404) } });
    const { call } = await probe({ binding: 'HTTP+JSON', protocolVersion: '1.0', tenant: 'acme' });
    expect(call).toMatchObject({ url: site.url('/new'), tenant: 'acme' });
  });

  it.each([
    ['tasks/send', -32602, '0.1'],
    ['message/send', -32602, '0.3'],
    ['tasks/pushNotificationConfig/get', -32003, '0.3'],
  ])('is right for a card of 0.1 whose server knows %s', async (method, code, protocolVersion) => {
    const { probe } = await setUp(rpcServer({ 'tasks/get': rpcError(-32001), [method]: rpcError(code) }));
    const { call, plan } = await probe({ protocolVersion: '0.1' });
    expect(call.protocolVersion).toBe(protocolVersion);
    expect((await probe({ protocolVersion: '0.1' }, plan, { thorough: true })).plan).toBe(plan);
  });

  it.each([
    ['says so', json({ detail: "Input should be 'message/stream'" }, { status: 400 })],
    ['knows no other method', rpcServer({ 'message/stream': rpcError(-32602) })],
  ])('streams to a server that %s', async (_name, handler) => {
    const result = await (await setUp(handler)).probe();
    expect(result).toMatchObject({ verdict: { status: 'live' }, call: { streamingOnly: true } });
    expect(rules(result)).toContain('endpoint-streams-only');
  });
});

describe('cards that name one endpoint', () => {
  const cards = (site, count) =>
    Array.from({ length: count }, (_, n) => ({ cardUrl: site.url(`/cards/${n}`) }));

  it('cost one request a round, together or one after another', async () => {
    const { site, probe, probes } = await setUp(taskNotFound);
    const [{ plan }] = await Promise.all(cards(site, 500).map((card) => probe(card)));
    expect(probes()).toHaveLength(1);

    site.routes['/a2a'] = reply(404);
    for (const card of cards(site, 500)) expect((await probe(card, plan)).verdict.status).toBe('broken');
    expect(probes()).toHaveLength(2);
  });

  it('share a request in flight, but no answer older than shareMs', async () => {
    const { site, probe, probes } = await setUp(taskNotFound, { shareMs: 0 });
    const [a, b, c] = cards(site, 3);
    await Promise.all([probe(a), probe(b)]);
    await probe(c);
    expect(probes()).toHaveLength(2);
  });

  it.each([{ tenant: 'acme' }, { protocolVersion: '1.0' }])(
    'share nothing if they differ in %j',
    async (fields) => {
      const { site, probe, probes } = await setUp(taskNotFound);
      const [a, b] = cards(site, 2);
      await Promise.all([probe(a), probe({ ...b, ...fields })]);
      expect(probes()).toHaveLength(2);
    },
  );

  it('do not lend a card an answer from beyond its reach', async () => {
    const { site, probe } = await setUp(taskNotFound);
    const [a, b] = cards(site, 2);
    await probe(a);
    expect((await probe({ ...b, reach: 'public' })).verdict.status).toBe('broken');
  });

  it('each get the verdict and paths of their own card', async () => {
    const { site, probe, probes } = await setUp(reply(401));
    const [a, b] = cards(site, 2);
    const [announced, silent] = await Promise.all([
      probe({ ...a, announcesAuth: true }),
      probe({ ...b, path: '/supportedInterfaces/1/url' }),
    ]);
    expect(announced).toMatchObject({ verdict: { status: 'protected' }, findings: [] });
    expect(silent).toMatchObject({
      verdict: { status: 'unconfirmed' },
      findings: [{ path: '/supportedInterfaces/1/url' }],
    });
    expect(probes()).toHaveLength(1);
  });

  it('do not each run an agent that accepts an empty send', async () => {
    const { site, probe, probes } = await setUp(rpcServer({ 'message/send': rpcResult({}) }), { shareMs: 0 });
    for (const card of cards(site, 3)) expect((await probe(card)).verdict.reason).toBe('send-only');
    expect(probes().filter(({ body }) => body.includes('message/send'))).toHaveLength(1);
  });

  it('get one fresh answer between them when submitted together', async () => {
    const { site, prober, open, target, probe, probes } = await setUp(reply(404));
    const [earlier, ...submitted] = cards(site, 4);
    await probe(earlier);
    site.routes['/a2a'] = taskNotFound;
    const visit = open();
    for (const card of submitted) {
      expect((await prober.probe(visit, target(card), undefined, { fresh: true })).verdict.status).toBe(
        'live',
      );
    }
    visit.close();
    expect(probes()).toHaveLength(2);
  });

  it('outlive the abort of the visit that asked for them', async () => {
    const controller = new AbortController();
    const { site, probe } = await setUp(() => {
      site.routes['/a2a'] = taskNotFound;
      controller.abort();
    });
    const [a, b] = cards(site, 2);
    const results = await Promise.allSettled([probe(a, undefined, { signal: controller.signal }), probe(b)]);
    expect(results).toMatchObject([{ status: 'rejected' }, { value: { verdict: { status: 'live' } } }]);
  });
});
