import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { relocate } from '../deployment/support/image.js';
import { machineEnv, ROOT, run, scratchFolder, start } from '../deployment/support/processes.js';

/**
 * Does a kubelet's part for one replica of a Deployment: its command runs as a plain process, with the variables, files
 * and token that the pod would get. Having no network of its own, it listens on `port` of loopback.
 */
export async function startPod(cluster, namespace, deployment, port) {
  const read = (kind, name) => cluster.call('GET', `/api/v1/namespaces/${namespace}/${kind}/${name}`);
  const { spec } = await cluster.call(
    'GET',
    `/apis/apps/v1/namespaces/${namespace}/deployments/${deployment}`,
  );
  const { containers, volumes, serviceAccountName, automountServiceAccountToken } = spec.template.spec;
  const [container] = containers;

  const places = {};
  for (const { name, mountPath } of container.volumeMounts) {
    places[mountPath] = scratchFolder();
    const { configMap } = volumes.find((volume) => volume.name === name);
    const files = configMap ? (await read('configmaps', configMap.name)).data : {};
    for (const [file, content] of Object.entries(files))
      writeFileSync(join(places[mountPath], file), content);
  }

  const accountDir = scratchFolder();
  function putToken(token) {
    writeFileSync(join(accountDir, 'next'), token);
    renameSync(join(accountDir, 'next'), join(accountDir, 'token'));
  }
  if (automountServiceAccountToken) {
    writeFileSync(join(accountDir, 'ca.crt'), cluster.ca);
    putToken(await cluster.tokenOf(namespace, serviceAccountName));
  }

  const server = new URL(cluster.origin);
  const env = {
    PATH: machineEnv.PATH,
    KUBERNETES_SERVICE_HOST: server.hostname,
    KUBERNETES_SERVICE_PORT: server.port,
  };
  for (const { secretRef } of container.envFrom ?? []) {
    for (const [name, value] of Object.entries((await read('secrets', secretRef.name)).data))
      env[name] = atob(value);
  }
  for (const { name, value, valueFrom: { secretKeyRef: secret } = {} } of container.env) {
    env[name] = secret
      ? atob((await read('secrets', secret.name)).data[secret.key])
      : relocate(value, places);
  }
  Object.assign(env, { ROLLCALL_SERVICE_ACCOUNT_DIR: accountDir, ROLLCALL_HOST: '127.0.0.1', PORT: port });

  const programs = { rollcall: join(ROOT, 'bin/rollcall.js') };
  const running = start(programs[container.command[0]], container.args, { env });
  return {
    container,
    running,
    putToken,
    exec: ([program, ...args]) =>
      run(
        programs[program] ?? program,
        args.map((arg) => relocate(arg, places)),
        { env },
      ),
  };
}
