import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { card03, serveCard, startAgent } from '../support/agent.js';
import { startDns } from '../support/dns.js';
import { claimHost, PROOF_PATH } from '../support/owner.js';
import { ADMIN_TOKEN, eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, redirect, reply, stopSites } from '../support/site.js';

let registry;
let dns;

beforeAll(async () => {
  dns = await startDns();
  registry = await startRegistry({ ROLLCALL_DNS_SERVERS: dns.server });
});

afterAll(async () => {
  await Promise.all([stopRegistries(), stopSites()]);
  dns.stop();
});

const open = async (host) => (await registry.post('/v1/claims', { host })).body;
const verify = async ({ id }) => (await registry.post(`/v1/claims/${id}/verify`)).body;
const statusWith = async (token) => (await registry.get('/v1/claims', { token })).status;
const expire = ({ id }) => registry.sql('UPDATE claim SET expires_at = now() WHERE id = $1', [id]);
const isOwned = async (id) => (await registry.agent(id)).trust.ownerVerified;
const remove = (id, token) => registry.request('DELETE', `/v1/agents/${id}`, { token });
const restore = (id, token) => registry.post(`/v1/agents/${id}/restore`, {}, { token });

async function listedSite() {
  const site = await startAgent();
  return { site, id: (await registry.submit(site.origin)).agents[0].id };
}

async function resubmit(site) {
  await registry.sql('DELETE FROM submission');
  return registry.submit(site.origin);
}

/** A site that is reached by name. */
async function namedSite(name) {
  const site = await startAgent();
  dns.addresses[name] = site.host;
  return { site, origin: `http://${name}:${site.port}` };
}

describe('a proof', () => {
  it('in a file, as an editor saves it, makes the key work and marks the agents', async () => {
    const { site, id } = await listedSite();
    const claim = await open(`${site.host}:${site.port}`);
    expect(claim.proof.fileUrl).toBe(site.url(PROOF_PATH));
    expect(await statusWith(claim.key)).toBe(401);

    site.routes[PROOF_PATH] = reply(200, `\uFEFF${claim.proof.token} \r\nanother line\r\n`);
    const verified = await verify(claim);
    expect(verified).toMatchObject({ state: 'verified', method: 'file', host: site.host });
    expect(JSON.stringify([verified, await registry.sql('SELECT * FROM claim')])).not.toContain(claim.key);
    expect(await statusWith(claim.key)).toBe(200);
    expect(await statusWith(claim.proof.token)).toBe(401);
    expect(await registry.eventsOf(id)).toEqual(['agent.listed', 'agent.changed']);
    expect((await registry.search({ host: site.host, ownerVerified: true })).total).toBe(1);
  });

  it('is expected over https unless an inside host is known to speak http, and is found over http all the same', async () => {
    const [unlisted, outside] = [await startAgent(), await listedSite()];
    await registry.sql(
      `UPDATE check_state SET memory = jsonb_set(memory::jsonb, '{copy,zone}', '"public"')::json WHERE id = $1`,
      [outside.id],
    );
    for (const site of [unlisted, outside.site]) {
      const claim = await open(`${site.host}:${site.port}`);
      expect(claim.proof.fileUrl).toBe(`https://${site.host}:${site.port}${PROOF_PATH}`);
      site.routes[PROOF_PATH] = reply(200, claim.proof.token);
      expect((await verify(claim)).state).toBe('verified');
    }
  });

  it('in DNS is enough by itself', async () => {
    const { site, origin } = await namedSite('dns.example');
    const claim = await open(origin);
    dns.texts[claim.proof.dnsName] = ['v=other', claim.proof.token];
    expect(await verify(claim)).toMatchObject({ state: 'verified', method: 'dns' });
    expect(site.requests).toEqual([]);
  });

  it.each([
    ['is wrong', () => reply(200, 'rollcall-proof=wrong'), 'has no line'],
    ["is another claimant's", (_token, other) => reply(200, other), 'has no line'],
    ['is only quoted in a page', (token) => reply(200, `<p>${token}</p>`), 'has no line'],
    ['comes with an error status', (token) => reply(404, token), 'answered 404'],
    ['is redirected', () => redirect(302, '/moved.txt'), 'redirects'],
    ['is in a large file', (token) => reply(200, `${token}\n${'x'.repeat(5000)}`), 'could not be read'],
  ])('fails if it %s', async (_name, serve, detail) => {
    const site = await startAgent();
    const [claim, other] = [await open(site.origin), await open(site.origin)];
    site.routes[PROOF_PATH] = serve(claim.proof.token, other.proof.token);
    site.routes['/moved.txt'] = reply(200, claim.proof.token);
    expect(await verify(claim)).toMatchObject({ state: 'pending', detail: expect.stringContaining(detail) });
    expect(await statusWith(claim.key)).toBe(401);
  });

  it('fails on the parent host', async () => {
    const parent = await namedSite('parent.example');
    const claim = await open((await namedSite('child.parent.example')).origin);
    parent.site.routes[PROOF_PATH] = reply(200, claim.proof.token);
    dns.texts['_rollcall-claim.parent.example'] = [claim.proof.token];
    expect((await verify(claim)).state).toBe('pending');
  });

  it('fails once the claim has expired', async () => {
    const site = await startAgent();
    const claim = await open(site.origin);
    site.routes[PROOF_PATH] = reply(200, claim.proof.token);
    await expire(claim);
    expect((await verify(claim)).code).toBe('claim-not-found');
    expect(await statusWith(claim.key)).toBe(401);
  });
});

describe('ownership', () => {
  it('lapses once the proof is gone, and the badge and the key with it', async () => {
    const { site, id } = await listedSite();
    const owner = await claimHost(registry, site);
    delete site.routes[PROOF_PATH];
    expect((await verify(owner)).expiresAt < owner.expiresAt).toBe(true);
    expect(await isOwned(id)).toBe(true);

    await registry.sql('UPDATE claim SET expires_at = now(), due_at = now() WHERE id = $1', [owner.id]);
    await eventually(async () => expect(await statusWith(owner.key)).toBe(401));
    expect(await isOwned(id)).toBe(false);
  });

  it('passes to a newer proof', async () => {
    const { site, id } = await listedSite();
    const older = await claimHost(registry, site);
    const newer = await claimHost(registry, site);
    expect([await statusWith(older.key), await statusWith(newer.key)]).toEqual([401, 200]);
    expect(await isOwned(id)).toBe(true);
  });

  it('marks an agent listed later, outlasts a new card, and does not follow a move', async () => {
    const [site, elsewhere] = [await startAgent(), await startAgent()];
    await claimHost(registry, site);
    const [{ id, trust }] = (await registry.submit(site.origin)).agents;
    expect(trust.ownerVerified).toBe(true);

    site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a'), { version: '2' }));
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({ version: '2', trust: { ownerVerified: true } });

    site.routes[CARD_PATH] = redirect(308, elsewhere.url(CARD_PATH));
    await registry.recheck(id);
    expect(await registry.agent(id)).toMatchObject({ host: elsewhere.host, trust: { ownerVerified: false } });
  });

  it('is not inherited by a copy of the card on another host', async () => {
    const { site, id } = await listedSite();
    await claimHost(registry, site);
    const original = await registry.agent(id);
    const copier = await startAgent();
    copier.routes[CARD_PATH] = serveCard(card03(site.url('/a2a')));
    const [copy] = (await registry.submit(copier.origin)).agents;
    expect(copy).toMatchObject({ host: copier.host, trust: { ownerVerified: false } });
    expect(await registry.eventsOf(copy.id)).toEqual(['agent.listed']);
    expect(await registry.agent(id)).toEqual(original);
  });

  it('can be given up', async () => {
    const { site, id } = await listedSite();
    const { id: claimId, key } = await claimHost(registry, site);
    expect((await registry.request('DELETE', `/v1/claims/${claimId}`, { token: key })).status).toBe(204);
    expect([await statusWith(key), await isOwned(id)]).toEqual([401, false]);
  });
});

describe('an owner', () => {
  it('removes an agent, which no crawl lists again, and restores it', async () => {
    const { site, id } = await listedSite();
    const { key } = await claimHost(registry, site);
    expect((await remove(id, key)).status).toBe(204);
    expect(await resubmit(site)).toMatchObject({ agents: [], findings: [{ rule: 'agent-stays-removed' }] });

    expect((await restore(id, key)).body).toMatchObject({ id, health: { status: 'unconfirmed' } });
    await eventually(async () => expect((await registry.search({ host: site.host })).total).toBe(1));
  });

  it("cannot undo the operator's removal", async () => {
    const { site, id } = await listedSite();
    const { key } = await claimHost(registry, site);
    await remove(id, ADMIN_TOKEN);
    expect((await restore(id, key)).body.code).toBe('agent-not-restorable');
    expect((await restore(id, ADMIN_TOKEN)).status).toBe(200);
  });

  it("cannot get ahead of the operator's removal with one of their own", async () => {
    const { site, id } = await listedSite();
    const { key } = await claimHost(registry, site);
    await remove(id, key);
    expect((await remove(id, ADMIN_TOKEN)).status).toBe(204);
    expect((await remove(id, key)).body.code).toBe('agent-removed');
    expect((await restore(id, key)).body.code).toBe('agent-not-restorable');
  });

  it('removes an agent whose card is withdrawn, so that it stays out when the card returns', async () => {
    const { site, id } = await listedSite();
    const { key } = await claimHost(registry, site);
    const card = site.routes[CARD_PATH];
    site.routes[CARD_PATH] = reply(410);
    await registry.recheck(id);
    expect((await remove(id, key)).status).toBe(204);
    site.routes[CARD_PATH] = card;
    expect((await resubmit(site)).agents).toEqual([]);
  });

  it('purges a version that leaked something', async () => {
    const site = await startAgent({ description: 'You are a helpful LEAKED prompt.' });
    const [{ id }] = (await registry.submit(site.origin)).agents;
    const { key } = await claimHost(registry, site);
    const validate = async (target) => (await registry.post('/v1/validations?wait=25', { target })).body;
    const reports = [await validate(site.origin), await validate((await startAgent()).origin)];
    site.routes[CARD_PATH] = serveCard(card03(site.url('/a2a')));
    await registry.recheck(id);
    const history = async () => JSON.stringify((await registry.get(`/v1/agents/${id}/versions`)).body);
    expect(await history()).toContain('LEAKED');

    const purge = await registry.request('DELETE', `/v1/agents/${id}/versions`, { token: key });
    expect(purge.body).toEqual({ purged: 1 });
    expect(await history()).not.toContain('LEAKED');
    const kept = await Promise.all(reports.map((report) => registry.get(`/v1/validations/${report.id}`)));
    expect(kept.map(({ status }) => status)).toEqual([404, 200]);
    expect((await registry.get(`/v1/agents/${id}/card`)).status).toBe(200);
  });

  it('is in the audit log, refused or not', async () => {
    const [own, other] = [await listedSite(), await listedSite()];
    const owner = await claimHost(registry, own.site);
    await remove(own.id, owner.key);
    await remove(other.id, owner.key);
    const actor = { kind: 'owner', id: owner.id, host: own.site.host };
    // Earlier tests' claims may verify by themselves at any moment.
    expect((await registry.all('/v1/audit')).filter((entry) => entry.actor.id === owner.id)).toMatchObject([
      { actor, action: 'delete-agent', details: { id: other.id }, outcome: 'host-not-owned' },
      { actor, action: 'delete-agent', details: { id: own.id }, outcome: 'done' },
      { actor, action: 'claim-verified' },
    ]);
  });
});

it('holds a hundred pending claims for a client without a key, and any number for the operator', async () => {
  const { origin } = await startAgent();
  await registry.sql(`DELETE FROM claim WHERE state = 'pending'`);
  for (let opened = 0; opened < 100; opened += 1) expect((await open(origin)).state).toBe('pending');
  expect(await open(origin)).toMatchObject({ status: 429, code: 'too-many-claims' });
  expect((await registry.post('/v1/claims', { host: origin }, { token: ADMIN_TOKEN })).body.state).toBe(
    'pending',
  );
});
