import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { startAgent } from '../support/agent.js';
import { startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, stopSites } from '../support/site.js';
import { clients, sendWith } from './peers.js';

let registry;
let tracker;

beforeAll(async () => {
  registry = await startRegistry();
  tracker = await startAgent();
  const skills = [
    { id: 'translate', name: 'Translate', description: 'Translates text.', tags: ['language'] },
  ];
  const translator = await startAgent({ name: 'Translator', description: 'Translates text.', skills });
  await Promise.all([tracker, translator].map(({ origin }) => registry.submit(origin)));
});
afterAll(() => Promise.all([stopRegistries(), stopSites()]));

it.each(Object.keys(clients))('lets the official %s client find an agent by asking', async (name) => {
  const answer = await sendWith(clients[name], registry.url, 'track a parcel');
  expect(answer).toContain('Parcel Tracker');
  expect(answer).toContain(tracker.url(CARD_PATH));
  expect(answer).not.toContain('Translator');
});
