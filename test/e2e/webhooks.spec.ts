import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { startAgent } from '../support/agent.js';
import { claimHost, issueKey } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { redirect, reply, startSite, stopSites } from '../support/site.js';

const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const admin = { token: ADMIN_TOKEN };

let registry;

beforeAll(async () => {
  registry = await startRegistry({ ROLLCALL_ALLOW_NETWORKS: '127.0.1.0/24' });
});

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

/** A receiver on the reference library. */
function accept({ headers }, response) {
  const challenge = headers['webhook-challenge'];
  if (challenge)
    response.setHeader(
      'webhook-challenge-response',
      new Webhook(SECRET).endpointVerificationResponse(challenge),
    );
  response.writeHead(204).end();
}

/** A webhook for one agent's host, which is not listed yet. */
async function subscribe(handler, fields = {}, { token = ADMIN_TOKEN, ...options } = {}) {
  const [receiver, site] = await Promise.all([startSite({ '/hook': handler }, options), startAgent()]);
  const input = { url: receiver.url('/hook'), host: site.host, secret: SECRET, ...fields };
  const { body } = await registry.post('/v1/webhooks', input, { token });
  const path = `/v1/webhooks/${body.id}`;
  return {
    receiver,
    path,
    list: async () => (await registry.submit(site.origin)).agents[0].id,
    types: () => receiver.requests.map((request) => JSON.parse(request.body).type),
    becomes: (state) =>
      eventually(async () => expect((await registry.get(path, admin)).body).toMatchObject(state)),
    log: async () => (await registry.get(`${path}/deliveries`, admin)).body.items,
    retry: () => registry.post(`${path}/retry`, undefined, admin),
  };
}

const remove = (id) => registry.request('DELETE', `/v1/agents/${id}`, admin);

describe('a webhook', () => {
  it.concurrent('is confirmed, and then gets events that the reference library verifies', async () => {
    const hook = await subscribe(accept);
    const agentId = await hook.list();
    await eventually(() => expect(hook.types()).toEqual(['webhook.challenge', 'agent.listed']));

    const { body, headers } = hook.receiver.requests[1];
    const verifier = new Webhook(SECRET);
    expect(verifier.verify(body, headers)).toMatchObject({ type: 'agent.listed', data: { agentId } });
    expect(() => verifier.verify(body.replace('listed', 'removed'), headers)).toThrow(/signature/);
    const old = { ...headers, 'webhook-timestamp': `${headers['webhook-timestamp'] - 301}` };
    expect(() => verifier.verify(body, old)).toThrow(/too old/);
  });

  it.concurrent('gets only the challenge until it answers that, and misses nothing meanwhile', async () => {
    const hook = await subscribe(reply(200));
    await hook.list();
    await hook.becomes({ state: 'unconfirmed', failures: 2 });
    expect(new Set(hook.types())).toEqual(new Set(['webhook.challenge']));

    hook.receiver.routes['/hook'] = accept;
    await hook.retry();
    await eventually(() => expect(hook.types().at(-1)).toBe('agent.listed'));
  });

  it.concurrent('is retried under one id through failures and redirects, until 410 disables it', async () => {
    const hook = await subscribe(reply(500), { confirmed: true });
    const agentId = await hook.list();
    await hook.becomes({ failures: 1 });
    hook.receiver.routes['/hook'] = redirect(307, '/elsewhere');
    await hook.becomes({ failures: 2 });
    hook.receiver.routes['/hook'] = accept;
    await hook.retry();
    await hook.becomes({ failures: 0, nextAttemptAt: null });
    expect(
      new Set(hook.receiver.requests.map(({ path, headers }) => `${path} ${headers['webhook-id']}`)).size,
    ).toBe(1);

    hook.receiver.routes['/hook'] = reply(410);
    await remove(agentId);
    await hook.becomes({ state: 'disabled', nextAttemptAt: null });
    expect((await hook.log()).map(({ status }) => status)).toEqual([410, 204, 307, 500]);
  });

  it.concurrent('gets only the types that it asked for, while another receiver hangs', async () => {
    const dead = await subscribe(() => undefined, { confirmed: true });
    await dead.list();
    await eventually(() => expect(dead.types()).toHaveLength(1));

    const hook = await subscribe(accept, { confirmed: true, types: ['agent.removed'] });
    await remove(await hook.list());
    await eventually(() => expect(hook.types()).toEqual(['agent.removed']));
    expect(await dead.log()).toEqual([]);
    await dead.receiver.stop();
  });

  it.concurrent('is signed with both secrets after a rotation, and shows neither again', async () => {
    const hook = await subscribe(accept, { confirmed: true });
    await hook.becomes({ nextAttemptAt: null });
    const { secret } = (await registry.post(`${hook.path}/rotate`, undefined, admin)).body;
    await hook.list();
    await eventually(() => expect(hook.types()).toHaveLength(1));
    const [{ body, headers }] = hook.receiver.requests;
    for (const key of [SECRET, secret])
      expect(new Webhook(key).verify(body, headers).type).toBe('agent.listed');
    expect(
      JSON.stringify([await registry.all('/v1/webhooks'), await registry.all('/v1/audit')]),
    ).not.toContain('whsec_');
  });

  it.concurrent('gets nothing more once the key that added it is revoked', async () => {
    const { id, key } = await issueKey(registry, ['webhooks']);
    const hook = await subscribe(accept, { confirmed: true }, { token: key });
    await registry.request('DELETE', `/v1/keys/${id}`, admin);
    await hook.list();
    await hook.becomes({ state: 'disabled' });
    expect(hook.receiver.requests).toEqual([]);
  });

  it.concurrent('stops in the middle of a backlog when its key is revoked', async () => {
    const { id, key } = await issueKey(registry, ['webhooks']);
    const hook = await subscribe(reply(410), { confirmed: true }, { token: key });
    await remove(await hook.list());
    await hook.becomes({ state: 'disabled' });
    hook.receiver.routes['/hook'] = async (request, response) => {
      await registry.request('DELETE', `/v1/keys/${id}`, admin);
      accept(request, response);
    };
    await hook.retry();
    await hook.becomes({ disabledBecause: 'The key that added it has ended.' });
    expect(hook.types()).toEqual(['agent.listed', 'agent.listed']);
  });

  it.concurrent('reaches no address that the guard refuses', async () => {
    const hook = await subscribe(accept, {}, { host: '127.0.0.1' });
    await hook.becomes({ state: 'unconfirmed', failures: 1 });
    expect((await hook.log())[0].detail).toContain('ROLLCALL_ALLOW_NETWORKS');
    expect(hook.receiver.requests).toEqual([]);
  });
});

describe("an owner's webhook", () => {
  it('is for their host alone, is hidden from other owners, and ends with the claim', async () => {
    const [site, otherSite, receiver] = await Promise.all([
      startAgent(),
      startAgent(),
      startSite({ '/hook': accept }),
    ]);
    const [owner, other] = await Promise.all([claimHost(registry, site), claimHost(registry, otherSite)]);
    const add = (fields) =>
      registry.post(
        '/v1/webhooks',
        { url: receiver.url('/hook'), secret: SECRET, ...fields },
        { token: owner.key },
      );
    expect((await add({ host: otherSite.host })).status).toBe(403);
    expect((await add({ confirmed: true })).status).toBe(403);

    const path = `/v1/webhooks/${(await add()).body.id}`;
    expect((await registry.get(path, { token: other.key })).status).toBe(404);
    expect((await registry.get('/v1/webhooks', { token: other.key })).body.items).toEqual([]);

    await registry.submit(otherSite.origin);
    const [{ id }] = (await registry.submit(site.origin)).agents;
    const hosts = () => receiver.requests.flatMap(({ body }) => JSON.parse(body).data.host ?? []);
    await eventually(() => expect(hosts()).toEqual([site.host]));

    await registry.request('DELETE', `/v1/claims/${owner.id}`, admin);
    expect((await registry.get(path, admin)).status).toBe(404);
    await remove(id);
    expect(hosts()).toHaveLength(1);
  });
});
