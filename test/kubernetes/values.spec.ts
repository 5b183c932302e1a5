import { expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { run } from '../deployment/support/processes.js';
import { scratchFile } from '../support/policy.js';
import { CHART } from './cluster.js';

async function render(...values) {
  const { stdout } = await run('helm', [
    'template',
    'rollcall',
    CHART,
    ...values.flatMap((value) => ['--set', value]),
  ]);
  return parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
}

const podsOf = (objects) =>
  objects.filter(({ kind }) => kind === 'Deployment').map(({ spec }) => spec.template);

it.each([
  ['api.replica=2', /api.*replica/],
  ['access=public', /access.*open.*read-only.*private/],
  ['allowNetworks={10.0.0.1}', /allowNetworks.*pattern/],
  ['secrets.databaseUrl.name=', /databaseUrl.name/],
  ['ingress.enabled=true', /ingress.host must be set/],
  ['settings.DATABASE_URL=postgres://db', /is a secret.*secrets.databaseUrl/],
  ['settings.ROLLCALL_ACCESS=open', /is set by the chart/],
])('refuses %s, and names the value', (value, message) => expect(render(value)).rejects.toThrow(message));

it('adds labels to the pods, but keeps those that select them, and annotates the Service', async () => {
  const objects = await render(
    'podLabels.app\\.kubernetes\\.io/name=mine',
    'podLabels.tier=gold',
    'service.annotations.scope=inside',
  );
  expect(podsOf(objects)[0].metadata.labels).toMatchObject({
    'app.kubernetes.io/name': 'rollcall',
    tier: 'gold',
  });
  expect(objects.find(({ kind }) => kind === 'Service').metadata.annotations).toEqual({ scope: 'inside' });
});

it('takes an unquoted off in a values file', async () => {
  const file = scratchFile('settings:\n  ROLLCALL_EMBEDDING_MODEL: off\n');
  const { stdout } = await run('helm', ['template', 'rollcall', CHART, '--values', file]);
  expect(stdout).toMatch(/ROLLCALL_EMBEDDING_MODEL\s+value: "off"/);
  expect(stdout).not.toContain('PersistentVolumeClaim');
});

it('gives all pods one volume for models, and one node unless the volume can be on several', async () => {
  const [together, spread] = await Promise.all([
    render(),
    render('models.accessMode=ReadWriteMany', 'models.existingClaim=mine'),
  ]);
  const placesOf = (objects) =>
    podsOf(objects).map(({ spec: { volumes, affinity } }) => [
      volumes.find(({ name }) => name === 'models').persistentVolumeClaim.claimName,
      affinity.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey,
    ]);
  expect(placesOf(together)).toEqual(Array(2).fill(['rollcall-models', 'kubernetes.io/hostname']));
  expect(placesOf(spread)).toEqual(Array(2).fill(['mine', undefined]));
  expect(spread.map(({ kind }) => kind)).not.toContain('PersistentVolumeClaim');
});

it('gives the workers the settings and secrets of the api, and each role resources', async () => {
  const objects = await render(
    'settings.ROLLCALL_ADMIN_GROUPS=ops',
    'envFrom[0].secretRef.name=oidc',
    'secrets.redisUrl.name=redis',
  );
  const [api, worker] = podsOf(objects).map(({ spec }) => spec.containers[0]);
  const resources = { requests: { memory: expect.any(String) }, limits: { memory: expect.any(String) } };
  expect(worker).toMatchObject({ env: api.env, envFrom: [{ secretRef: { name: 'oidc' } }], resources });
  expect(api).toMatchObject({ envFrom: worker.envFrom, resources });
  expect(worker.env).toContainEqual({ name: 'ROLLCALL_ADMIN_GROUPS', value: 'ops' });
  expect(worker.env).toContainEqual({
    name: 'REDIS_URL',
    valueFrom: { secretKeyRef: { name: 'redis', key: 'REDIS_URL' } },
  });
  expect(objects.map(({ kind }) => kind)).not.toContain('Secret');
});

it('gives no rights and no token without discovery', async () => {
  const objects = await render('discovery.enabled=false');
  expect(objects.filter(({ kind }) => kind.includes('Role'))).toEqual([]);
  expect(podsOf(objects).map(({ spec }) => spec.automountServiceAccountToken)).toEqual([false, false]);
});

it('replaces the pods when the policy changes', async () => {
  const rendered = await Promise.all(
    ['a', 'b'].map((host) => render(`policy.rules[0].prefix=https://${host}.example`)),
  );
  expect(podsOf(rendered[0])[1]).not.toEqual(podsOf(rendered[1])[1]);
});
