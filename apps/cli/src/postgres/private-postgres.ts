import { once } from 'node:events';
import { say } from '#launcher/failure.js';
import { freePort } from '../service/port.js';
import { openCluster, type Cluster } from './cluster.js';
import { connectionUrl, hasExited, startPostmaster } from './postmaster.js';

export interface PrivatePostgres {
  url: string;
  /** Settles once the server is gone for good: fulfilled after `stop`, rejected if it died and would not restart. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

/**
 * Runs a Postgres on loopback, behind a password, for as long as this process lives.
 * The caller must be the only user of the folder: a server found running on it is taken for an orphan.
 */
export async function startPrivatePostgres(options: Omit<Cluster, 'binaries'>): Promise<PrivatePostgres> {
  const cluster = await openCluster(options);
  const port = await freePort();
  let server = await startPostmaster(cluster, port);
  const stopping = new AbortController();

  async function keepRunning(): Promise<void> {
    for (;;) {
      if (stopping.signal.aborted) server.kill('SIGINT');
      if (!hasExited(server)) await once(server, 'exit');
      if (stopping.signal.aborted) return;
      say('Postgres stopped unexpectedly; starting it again.');
      server = await startPostmaster(cluster, port);
    }
  }

  const ended = keepRunning();
  return {
    url: connectionUrl(cluster, port),
    ended,
    async stop() {
      stopping.abort();
      server.kill('SIGINT');
      await ended;
    },
  };
}
