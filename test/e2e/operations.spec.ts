import { afterAll, describe, expect, it } from '@jest/globals';
import { startAgent } from '../support/agent.js';
import { eventually, startRegistry, stopRegistries } from '../support/registry.js';
import { stopSites } from '../support/site.js';

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

describe('metrics', () => {
  it('count agents, checks by outcome, waiting work and request times', async () => {
    const [registry, site] = await Promise.all([startRegistry(), startAgent()]);
    const [{ id }] = (await registry.submit(site.origin)).agents;
    await registry.stopWorkers();
    await registry.post('/v1/submissions', { target: site.url('/other') });
    await Promise.all([registry.search({ q: 'parcel' }), registry.agent(id)]);

    const { body } = await registry.get('/metrics');
    expect(body.split('\n')).toEqual(
      expect.arrayContaining([
        'rollcall_agents{status="live"} 1',
        'rollcall_checks_total{outcome="live"} 1',
        'rollcall_check_overdue_seconds 0',
        'rollcall_queue_depth{backlog="submission"} 1',
        'rollcall_index_lag_agents 0',
        'rollcall_request_duration_seconds_count{route="/v1/search",status="200"} 1',
        'rollcall_request_duration_seconds_count{route="/v1/agents/:id",status="200"} 1',
      ]),
    );
  });
});

describe('a graceful stop', () => {
  it('answers a caller who is waiting for a submission', async () => {
    const [registry, site] = await Promise.all([startRegistry({}, { workers: 0 }), startAgent()]);
    const waiting = registry.post('/v1/submissions?wait=60', { target: site.origin });
    await eventually(async () => expect(await registry.sql('SELECT FROM submission')).toHaveLength(1));
    await registry.stop();
    expect(await waiting).toMatchObject({ status: 202, body: { state: 'queued' } });
  });
});
