import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { promisify } from 'node:util';
import { afterEach, expect, it } from '@jest/globals';
import { scratchFile } from '../../../test/support/policy.js';
import { startSite, stopSites } from '../../../test/support/site.js';
import { certificateFor } from '../../../test/support/tls.js';

afterEach(stopSites);

const SCRIPT = `
  import { fetchOnce, loopbackEgress } from './test/support/outbound.ts';
  const { status, reason } = await fetchOnce(loopbackEgress(), process.argv[1]);
  process.stdout.write(String(status ?? reason));`;

/** Node reads these variables only as it starts. */
async function fetchInChild(url, env) {
  const args = ['--import', '@swc-node/register/esm-register', '--input-type=module', '-e', SCRIPT, url];
  return (await promisify(execFile)(process.execPath, args, { env })).stdout;
}

it('trusts the authorities in NODE_EXTRA_CA_CERTS, and ignores ambient proxies', async () => {
  const certificate = await certificateFor(['127.0.0.1']);
  const server = createServer(certificate, (_request, response) => response.end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${server.address().port}/`;
  // It opens no tunnel, so a request that went there would fail.
  const proxy = await startSite();
  const trusting = {
    NODE_EXTRA_CA_CERTS: scratchFile(certificate.cert),
    NODE_USE_ENV_PROXY: '1',
    HTTPS_PROXY: proxy.origin,
  };
  const outcomes = await Promise.all([trusting, {}].map((env) => fetchInChild(url, env))).finally(() =>
    server.close(),
  );
  expect(outcomes).toEqual(['200', 'tls-failed']);
}, 60_000);
