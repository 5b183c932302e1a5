import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { freePort } from '../../apps/cli/src/service/port.js';

/** The shell stops the server when its input ends, which it does however the test process ends. */
const WHILE_INPUT_IS_OPEN = 'exec 3<&0; (read -r _ <&3; kill $$) >/dev/null 2>&1 & exec redis-server "$@"';

/** Starts a redis-server that keeps nothing on disk and lasts no longer than this process. */
export async function startRedis(args = []) {
  const port = await freePort();
  const options = [...args, '--bind', '127.0.0.1', '--port', `${port}`, '--save', '', '--dir', tmpdir()];
  const server = spawn('/bin/sh', ['-c', WHILE_INPUT_IS_OPEN, 'sh', ...options]);
  const exited = once(server, 'exit');
  for await (const line of createInterface(server.stdout)) {
    if (!line.includes('Ready to accept connections')) continue;
    server.stdout.resume();
    for (const handle of [server, server.stdin, server.stdout, server.stderr]) handle.unref();
    async function stop() {
      server.ref();
      server.stdin.end();
      await exited;
    }
    return { url: `redis://127.0.0.1:${port}`, stop };
  }
  throw new Error('redis-server did not start. Is it installed and on the PATH?');
}

/** The URL of a new, empty Redis. */
export const createRedis = async (): Promise<string> => (await startRedis()).url;
