import { afterAll, expect, it } from '@jest/globals';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';

afterAll(stopRegistries);

it('answers callers who wait for a crawl or a proof when the api stops', async () => {
  // With no worker, neither is ever done, and no request leaves.
  const registry = await startRegistry({}, { workers: 0 });
  const { body: claim } = await registry.post('/v1/claims', { host: '127.0.0.1' });
  const waiting = [
    registry.post('/v1/submissions?wait=60', { target: '127.0.0.1' }),
    registry.post(`/v1/claims/${claim.id}/verify?wait=60`),
  ];
  const due = 'SELECT FROM submission, claim WHERE claim.due_at <= now()';
  await eventually(async () => expect(await registry.sql(due)).toHaveLength(1));

  await registry.stop();
  expect((await Promise.all(waiting)).map(({ body }) => body.state)).toEqual(['queued', 'pending']);
});
