import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { startAgent } from '../support/agent.js';
import { commandLine } from '../support/command.js';
import { callSkill, callTool } from '../support/interfaces.js';
import { startRegistry, stopRegistries } from '../support/registry.js';
import { reply, stopSites } from '../support/site.js';

let registry, rollcall;

beforeAll(async () => {
  registry = await startRegistry();
  rollcall = commandLine({ ROLLCALL_URL: registry.url });
  const offers = { Tracer: 'Track a parcel', Vault: 'Insure a parcel', Scales: 'Weigh a parcel' };
  for (const [name, description] of Object.entries(offers)) {
    const site = await startAgent({ name, description, skills: [] });
    if (name === 'Scales') site.routes['/a2a'] = reply(404);
    await registry.submit(site.origin);
  }
});

afterAll(() => Promise.all([rollcall.cleanUp(), stopRegistries(), stopSites()]));

const TEXTS = {
  'the page': async (q) => (await registry.get(`/?q=${q}`)).body.replaceAll(/<[^>]*>/g, ''),
  'the command': (q) => rollcall.text(['search', q]),
  A2A: async (q) => {
    const { parts } = (await callSkill(registry, 'find-agents', { q })).body.result.task.artifacts[0];
    return parts.find(({ text }) => text).text;
  },
  MCP: async (q) => (await callTool(registry, 'find_agents', { q })).body.result.content[0].text,
};

describe.each(Object.entries(TEXTS))('%s', (_name, textOf) => {
  it('leads with the good match, and names the weak one as weak', async () => {
    const text = await textOf('insure a parcel');
    expect(text).toMatch(/Vault.*weak.*Tracer/is);
    expect(text).not.toContain('No good match');
  });

  it('mentions a good match that is not working beside those that are', async () => {
    const text = await textOf('parcel');
    expect(text).toContain('1 good match is hidden as not working');
    expect(text).not.toContain('No good match');
  });

  it('says when no match is good, and that a good one is not working', async () => {
    const text = await textOf('weigh a parcel');
    expect(text).toMatch(/No good match.*Tracer/s);
    expect(text).toContain('1 good match is hidden as not working');
    expect(text).not.toContain('Scales');
  });
});

it('ARD gives the fit of each result', async () => {
  const { results } = (await registry.post('/ard/search', { query: { text: 'insure a parcel' } })).body;
  expect(results.map(({ metadata }) => metadata.fit)).toEqual(['good', 'weak']);
});
