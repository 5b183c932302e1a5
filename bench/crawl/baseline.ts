import { Client } from 'undici';

const CONCURRENCY = 200;

/** Sends each site its requests on one new connection, reads the replies and keeps nothing. */
export async function crawl(sites, scripts) {
  const rest = sites.values();
  async function loop() {
    for (const { origin, script } of rest) {
      const client = new Client(origin);
      for (const request of scripts[script]) await (await client.request(request)).body.arrayBuffer();
      await client.close();
    }
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, loop));
}
