import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for an import to end, and gives it. */
export async function finished(product, progress) {
  while (progress.state !== 'done') {
    await sleep(250);
    progress = await product.request('GET', `/v1/imports/${progress.id}`);
  }
  return progress;
}
