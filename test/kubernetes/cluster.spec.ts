import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { request } from 'undici';
import { freePort } from '../../apps/cli/src/service/port.js';
import { BEAT_MS } from '../../apps/worker/src/heartbeat-file.js';
import { cleanUp, until } from '../deployment/support/processes.js';
import { card03, endpoint, serveCard, startAgent } from '../support/agent.js';
import { asAdmin } from '../support/crawling.js';
import { createDatabase, query } from '../support/database.js';
import { startDns } from '../support/dns.js';
import { ADMIN_TOKEN, clientOf, eventually as soon } from '../support/registry.js';
import { startRelay } from '../support/relay.js';
import { CARD_PATH, json, redirect, reply, startSite, stopSites } from '../support/site.js';
import { startCluster } from './cluster.js';
import { startPod } from './pod.js';

const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };
const LABELLED = { 'a2a.rollcall/agent': 'true' };

const eventually = (attempt) => soon(attempt, { timeoutMs: 90_000 });

let cluster, dns, databaseUrl, otherCluster, notes, api, worker, registry;

beforeAll(async () => {
  [cluster, dns, databaseUrl, otherCluster] = await Promise.all([
    startCluster(),
    startDns(),
    createDatabase(),
    startSite(),
  ]);
  await cluster.addNamespace('registry', RESTRICTED);
  for (const [name, stringData] of Object.entries({
    rollcall: { DATABASE_URL: databaseUrl, ROLLCALL_ADMIN_TOKEN: ADMIN_TOKEN },
    other: { OTHER_TOKEN: 'for-the-other' },
  }))
    await cluster.call('POST', '/api/v1/namespaces/registry/secrets', { metadata: { name }, stringData });
  const credentials = { headers: { Authorization: 'Bearer ${OTHER_TOKEN}' } };
  notes = await cluster.install('rollcall', 'registry', {
    allowNetworks: ['127.0.0.0/16'],
    ingress: { enabled: true, host: 'agents.corp.example', tlsSecretName: 'tls' },
    envFrom: [{ secretRef: { name: 'other' } }],
    policy: { rules: [{ prefix: otherCluster.url('/keyed'), credentials, public: true }] },
    settings: {
      ROLLCALL_EMBEDDING_MODEL: 'off',
      ROLLCALL_DNS_SERVERS: dns.server,
      ROLLCALL_READS_PER_MINUTE: 1_000_000,
    },
  });
  const port = await freePort();
  [api, worker] = await Promise.all(
    ['api', 'worker'].map((role) => startPod(cluster, 'registry', `rollcall-${role}`, port)),
  );
  registry = clientOf(`http://127.0.0.1:${port}`);
  const { path } = api.container.startupProbe.httpGet;
  await until(async () => (await registry.get(path)).status === 200);
});

afterAll(async () => {
  await Promise.all([cluster.stop(), stopSites(), dns.stop()]);
  await cleanUp();
});

const sourceOf = async (id) => (await registry.get(`/v1/sources/${id}`, asAdmin)).body;
const readOf = (id, expected) =>
  eventually(async () => {
    const { lastRead } = await sourceOf(id);
    expect(lastRead).toMatchObject(expected);
    return lastRead;
  });

async function addSource(settings) {
  const { status, body } = await registry.post(
    '/v1/sources',
    { kind: 'kubernetes', intervalSeconds: 1, ...settings },
    asAdmin,
  );
  expect({ status, body }).toMatchObject({ status: 201 });
  return body.id;
}

/** A new namespace, whose Services' names lead to sites on loopback. */
async function namespace(name) {
  await cluster.addNamespace(name);
  const path = `/api/v1/namespaces/${name}/services`;
  const agents = () => registry.all(`/v1/agents?label=namespace:${name}`);
  return {
    agents,
    add(service, { host, port }, metadata = {}) {
      dns.addresses[`${service}.${name}.svc.cluster.local`] = host;
      const body = {
        metadata: { name: service, labels: LABELLED, ...metadata },
        spec: { ports: [{ port }] },
      };
      return cluster.call('POST', path, body);
    },
    point: (service, host, port) =>
      cluster.call('POST', path, {
        metadata: { name: service, labels: { ...LABELLED, env: 'claimed' } },
        spec: { type: 'ExternalName', externalName: host, ports: [{ port }] },
      }),
    change: (service, metadata) => cluster.call('PATCH', `${path}/${service}`, { metadata }),
    delete: (service) => cluster.call('DELETE', `${path}/${service}`),
    /** Waits until exactly these Services' agents are listed. */
    lists: (...services) =>
      eventually(async () => {
        const listed = (await agents()).map(({ cardUrl }) => new URL(cardUrl).hostname.split('.')[0]);
        expect(listed.sort()).toEqual(services);
      }),
  };
}

describe('the chart', () => {
  it.concurrent('answers its probes, and to the names of its Service and ingress', async () => {
    const statusOf = async (host, path = '/healthz') =>
      (await request(registry.url + path, { headers: { host }, reset: true })).statusCode;
    const { startupProbe, livenessProbe, readinessProbe } = api.container;
    for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe])
      expect(await statusOf('10.244.0.7:3000', httpGet.path)).toBe(200);
    const names = ['', '.registry', '.registry.svc', '.registry.svc.cluster.local'].map(
      (rest) => `rollcall${rest}`,
    );
    for (const host of [...names, 'agents.corp.example'])
      expect([host, await statusOf(host)]).toEqual([host, 200]);
    expect(await statusOf('rollcall.other')).toBe(421);
  });

  it.concurrent('keeps its pods while Postgres is away, and fails a worker that is stuck', async () => {
    const relay = await startRelay(await createDatabase());
    await cluster.addNamespace('probed');
    await cluster.call('POST', '/api/v1/namespaces/probed/secrets', {
      metadata: { name: 'rollcall' },
      stringData: { DATABASE_URL: relay.url, ROLLCALL_ADMIN_TOKEN: ADMIN_TOKEN },
    });
    await cluster.install('rollcall', 'probed', { settings: { ROLLCALL_EMBEDDING_MODEL: 'off' } });
    const port = await freePort();
    const pods = await Promise.all(
      ['api', 'worker'].map((role) => startPod(cluster, 'probed', `rollcall-${role}`, port)),
    );
    const [ownApi, ownWorker] = pods;
    const statusOf = async (probe) =>
      (await clientOf(`http://127.0.0.1:${port}`).get(ownApi.container[probe].httpGet.path)).status;
    const passes = (probe) =>
      ownWorker.exec(ownWorker.container[probe].exec.command).then(
        () => true,
        () => false,
      );
    await until(async () => (await statusOf('startupProbe')) === 200);
    await until(() => passes('startupProbe'));

    relay.cut();
    expect(await statusOf('startupProbe')).toBe(503);
    expect([await statusOf('readinessProbe'), await statusOf('livenessProbe')]).toEqual([200, 200]);
    // The first may have found a file from before the cut.
    for (const _ of [1, 2, 3]) await until(() => passes('livenessProbe'));

    void ownWorker.running.kill('SIGSTOP');
    await passes('livenessProbe');
    await sleep(2 * BEAT_MS);
    const passedWhileStuck = await passes('livenessProbe');
    await Promise.all(pods.map(({ running }) => running.kill('SIGKILL')));
    expect(passedWhileStuck).toBe(false);
  });

  it.concurrent(
    'passes the restricted Pod Security level, scales, and can keep to some namespaces',
    async () => {
      await Promise.all([cluster.addNamespace('strict', RESTRICTED), cluster.addNamespace('seen')]);
      const autoscaling = { enabled: true };
      const values = { api: { replicas: 3 }, worker: { autoscaling }, discovery: { namespaces: ['seen'] } };
      await cluster.install('second', 'strict', values);
      // As the guide upgrades it.
      await cluster.call(
        'DELETE',
        '/apis/apps/v1/namespaces/strict/deployments?labelSelector=app.kubernetes.io/instance=second',
      );
      await cluster.install('second', 'strict', values);
      const { items } = await cluster.call('GET', '/apis/apps/v1/namespaces/strict/deployments');
      const admit = (spec) =>
        cluster.call('POST', '/api/v1/namespaces/strict/pods?dryRun=All', {
          metadata: { name: 'pod' },
          spec,
        });
      for (const { spec } of items) {
        const admitted = await admit(spec.template.spec);
        expect(admitted.spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
        await expect(admit({ ...spec.template.spec, securityContext: {} })).rejects.toThrow('PodSecurity');
      }
      const scalers = await cluster.call(
        'GET',
        '/apis/autoscaling/v2/namespaces/strict/horizontalpodautoscalers',
      );
      expect(items[0].spec.replicas).toBe(3);
      expect(scalers.items).toMatchObject([{ spec: { scaleTargetRef: { name: items[1].metadata.name } } }]);

      const token = await cluster.tokenOf('strict', 'second-rollcall');
      await eventually(() => cluster.call('GET', '/api/v1/namespaces/seen/services', undefined, token));
      await expect(cluster.call('GET', '/api/v1/services', undefined, token)).rejects.toThrow('403');
    },
  );

  it.concurrent(
    'lets its account read Services, and neither change them nor read anything else',
    async () => {
      const token = await cluster.tokenOf('registry', 'rollcall');
      for (const [method, kind] of [
        ['GET', 'secrets'],
        ['GET', 'pods'],
        ['DELETE', 'services/rollcall'],
      ]) {
        await expect(
          cluster.call(method, `/api/v1/namespaces/registry/${kind}`, undefined, token),
        ).rejects.toThrow('403');
      }
    },
  );
});

describe("the source that the chart's notes add", () => {
  let id;
  beforeAll(async () => {
    const { stdout } = await api.exec([.../exec \S+ -- (.*)/.exec(notes)[1].split(' '), '--json']);
    ({ id } = JSON.parse(stdout));
    await readOf(id, { outcome: 'complete', total: 0 });
  });
  afterAll(() => registry.request('DELETE', `/v1/sources/${id}`, asAdmin));

  it.concurrent('lists labelled Services with their labels, and follows each change', async () => {
    const [shop, site] = [await namespace('shop'), await startAgent()];
    site.routes[`/b${CARD_PATH}`] = serveCard(card03(site.url('/a2a'), { name: 'B' }));
    await shop.add('a', site, { labels: { ...LABELLED, env: 'prod' } });
    await shop.add(
      'b',
      { ...site, port: 80 },
      {
        annotations: { 'a2a.rollcall/port': String(site.port), 'a2a.rollcall/path': `/b${CARD_PATH}` },
      },
    );
    await shop.add('c', site, { labels: {} });
    await shop.lists('a', 'b');
    expect(await shop.agents()).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          labels: { env: 'prod', namespace: 'shop' },
          health: expect.objectContaining({ status: 'live' }),
        }),
        expect.objectContaining({ name: 'B' }),
      ]),
    );

    await shop.change('a', { labels: { env: 'test' } });
    await shop.change('b', { labels: { 'a2a.rollcall/agent': null } });
    await shop.change('c', { labels: LABELLED });
    await shop.lists('a', 'c');
    await eventually(async () =>
      expect((await shop.agents()).map(({ labels }) => labels.env)).toContain('test'),
    );
    const gone = await registry.all(`/v1/agents?host=b.shop.svc.cluster.local`);
    expect([gone, site.requests.filter(({ headers }) => headers.authorization)]).toEqual([[], []]);
  });

  it.concurrent('finds an agent that answers only later, and lets others leave meanwhile', async () => {
    const [slow, early, down, blank] = [
      await namespace('slow'),
      await startAgent(),
      await startAgent(),
      await startSite(),
    ];
    await down.stop();
    await Promise.all([slow.add('early', early), slow.add('down', down), slow.add('blank', blank)]);
    await slow.lists('early');
    await slow.delete('early');
    await eventually(async () =>
      expect(await registry.all('/v1/agents?host=early.slow.svc.cluster.local')).toEqual([]),
    );

    await down.resume();
    Object.assign(blank.routes, { [CARD_PATH]: serveCard(card03(blank.url('/a2a'))), '/a2a': endpoint() });
    await slow.lists('blank', 'down');
  });

  it.concurrent('lets no Service label or remove an agent that it only points to', async () => {
    const [bank, attic] = [await namespace('bank'), await namespace('attic')];
    const [site, forwarder] = [await startAgent(), await startSite()];
    const hostOf = (name) => `${name}.bank.svc.cluster.local`;
    const urlOf = (name) => `http://${hostOf(name)}:${site.port}`;
    const agentAt = async (name) => (await registry.all(`/v1/agents?host=${hostOf(name)}`))[0];
    const targets = async () =>
      (await query(databaseUrl, `SELECT target FROM source_target WHERE target ~ '[.](bank|attic)[.]'`))
        .length;

    await bank.add('own', site);
    for (const name of ['named', 'forwarded', 'new']) await bank.add(name, site, { labels: {} });
    for (const name of ['named', 'forwarded'])
      await registry.post('/v1/submissions', { target: urlOf(name) }, asAdmin);
    const known = () =>
      Promise.all(['own', 'named', 'forwarded'].map(async (name) => (await agentAt(name))?.labels));
    const labels = [{ namespace: 'bank' }, {}, {}];
    await eventually(async () => expect(await known()).toEqual(labels));

    // The second time finds what the first has left behind.
    for (let round = 0; round < 2; round += 1) {
      forwarder.routes[CARD_PATH] = redirect(307, urlOf('forwarded') + CARD_PATH);
      await attic.add('forwarded', forwarder);
      for (const name of ['own', 'named', 'new']) await attic.point(name, hostOf(name), site.port);
      await eventually(async () => {
        const crawled = `
          SELECT FROM source_target JOIN known_target USING (target) JOIN target_agent USING (target)
          WHERE target ~ '[.](bank|attic)[.]' AND awaited_since IS NULL`;
        expect(await query(databaseUrl, crawled)).toHaveLength(4);
      });
      expect([await known(), (await agentAt('new')).labels]).toEqual([labels, {}]);

      await Promise.all(['own', 'named', 'forwarded', 'new'].map(attic.delete));
      await eventually(async () => expect(await targets()).toBe(1));
      expect([await known(), await agentAt('new')]).toEqual([labels, undefined]);
    }
  });

  it.concurrent('names a Service with a bad annotation, and keeps its agent', async () => {
    const [typo, site] = [await namespace('typo'), await startAgent()];
    await Promise.all([typo.add('a', site), typo.add('b', site)]);
    await typo.lists('a', 'b');
    await typo.change('a', { annotations: { 'a2a.rollcall/port': 'eighty' } });
    await typo.delete('b');
    await typo.lists('a');
    await readOf(id, {
      outcome: 'complete',
      rejected: [{ reason: expect.stringMatching(/typo\/a.*a2a.rollcall\/port/) }],
    });
    expect(await typo.agents()).toHaveLength(1);
  });
});

describe('a source', () => {
  it('removes nothing while its token is refused, takes up the next, and is not held when all leave', async () => {
    const [all, site, names] = [await namespace('all'), await startAgent(), ['a', 'b', 'c', 'd']];
    await Promise.all(names.map((name) => all.add(name, site)));
    const id = await addSource({ namespaces: ['all'] });
    await all.lists(...names);

    worker.putToken('expired');
    await readOf(id, {
      outcome: 'failed',
      detail: expect.stringContaining("does not accept the pod's token"),
    });
    await Promise.all(names.map((name) => all.delete(name)));
    expect(await all.agents()).toHaveLength(4);

    worker.putToken(await cluster.tokenOf('registry', 'rollcall'));
    await readOf(id, { outcome: 'complete', total: 0 });
    await eventually(async () =>
      expect(JSON.stringify(await registry.all('/v1/agents'))).not.toContain('.all.svc'),
    );
  });

  it.concurrent('pages through a long list, and lists it again only when it changes', async () => {
    const many = await namespace('many');
    const add = (number) => many.add(`s${number}`, { port: 80 }, { labels: { size: 'large' } });
    for (let first = 0; first < 260; first += 20)
      await Promise.all(Array.from({ length: 20 }, (_, number) => add(first + number)));
    const id = await addSource({ selector: 'size in (large, huge)' });
    const { at } = await readOf(id, { outcome: 'complete', total: 260 });

    // It holds the time of the last whole read.
    const cursor = () => query(databaseUrl, 'SELECT cursor FROM source WHERE id = $1', [id]);
    const before = await cursor();
    await many.add('unselected', { port: 80 }, { labels: {} });
    const next = await readOf(id, { at: expect.not.stringMatching(at) });
    await readOf(id, { at: expect.not.stringMatching(next.at), total: 260 });
    expect(await cursor()).toEqual(before);
    await add(260);
    await readOf(id, { total: 261 });
  });

  it.concurrent("says when the Services' range is not allowed", async () => {
    const [far, site] = [await namespace('far'), await startAgent({}, { host: '127.1.0.1' })];
    await far.add('a', site);
    const reason = expect.stringMatching(
      /far\/a.*ROLLCALL_ALLOW_NETWORKS must have the cluster's range for Services/,
    );
    await readOf(await addSource({ namespaces: ['far'] }), { rejected: [{ reason }] });
    expect(site.requests).toEqual([]);
  });

  it.concurrent(
    "gives a typed URL the policy's credentials, and neither the pod's token nor its authority",
    async () => {
      otherCluster.routes['*'] = json({ kind: 'ServiceList', metadata: {}, items: [] });
      for (const url of [otherCluster.origin, otherCluster.url('/keyed')])
        await readOf(await addSource({ url, intervalSeconds: 3600 }), { outcome: 'complete' });
      expect(otherCluster.requests.map(({ path, headers }) => [path, headers.authorization])).toEqual([
        ['/api/v1/services', undefined],
        ['/keyed/api/v1/services', 'Bearer for-the-other'],
      ]);
      await readOf(await addSource({ url: cluster.origin }), {
        outcome: 'failed',
        detail: expect.stringContaining('trusted authority'),
      });
    },
  );

  it.concurrent('removes agents in the namespaces that it can read while another is forbidden', async () => {
    const site = await startAgent();
    const serviceIn = (space) => ({
      metadata: { name: 'a', namespace: space },
      spec: { ports: [{ port: site.port }] },
    });
    const pathOf = (space) => `/api/v1/namespaces/${space}/services`;
    const listOf = (...items) => json({ kind: 'ServiceList', metadata: {}, items });
    const server = await startSite();
    for (const space of ['kept', 'lost']) {
      dns.addresses[`a.${space}.svc.cluster.local`] = site.host;
    }
    server.routes[pathOf('kept')] = listOf(serviceIn('kept'));
    // It points into the other namespace, and must stay with its own.
    const externalName = 'b.kept.svc.cluster.local';
    dns.addresses[externalName] = site.host;
    const pointer = {
      metadata: { name: 'b', namespace: 'lost' },
      spec: { ...serviceIn('lost').spec, externalName },
    };
    server.routes[pathOf('lost')] = listOf(serviceIn('lost'), pointer);
    const counts = () =>
      Promise.all(
        ['a.kept', 'a.lost', 'b.kept'].map(
          async (name) => (await registry.all(`/v1/agents?host=${name}.svc.cluster.local`)).length,
        ),
      );
    const id = await addSource({ url: server.origin, namespaces: ['kept', 'lost'] });
    await eventually(async () => expect(await counts()).toEqual([1, 1, 1]));

    server.routes[pathOf('lost')] = reply(403);
    await readOf(id, { outcome: 'partial', detail: expect.stringContaining('namespace lost') });
    server.routes[pathOf('kept')] = listOf();
    await eventually(async () => expect(await counts()).toEqual([0, 1, 1]));
  });

  it.concurrent("takes an admin to use the pod's rights", async () => {
    const { body: key } = await registry.post('/v1/keys', { name: 'importer', scopes: ['imports'] }, asAdmin);
    const { status } = await registry.post('/v1/sources', { kind: 'kubernetes' }, { token: key.key });
    expect(status).toBe(403);
  });
});
