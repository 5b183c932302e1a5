import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { Failure } from '#launcher/failure.js';

async function tryPort(port: number, host: string): Promise<number> {
  const server = createServer();
  await once(server.listen(port, host), 'listening');
  const address = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return address.port;
}

export const freePort = (): Promise<number> => tryPort(0, '127.0.0.1');

/** Says at once, before anything is started, why the api could not listen there. */
export async function checkAddress({ host, port }: { host: string; port: number }): Promise<void> {
  try {
    await tryPort(port, host);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const advice = 'Choose another with --port or PORT.';
    if (code === 'EADDRINUSE') throw new Failure(`Port ${port} is already in use. ${advice}`);
    if (code === 'EACCES') throw new Failure(`This user may not listen on port ${port}. ${advice}`);
    throw new Failure(
      `Cannot listen on ${host} (${code}). Give an address of this machine with --host or ROLLCALL_HOST.`,
    );
  }
}
