import { Readable } from 'node:stream';
import { expect, it } from '@jest/globals';
import { isWithinReach } from '@app/egress';
import { cardEntry, manifestEntry } from '../../../../test/support/documents.js';
import { readSource } from './read-source.js';
import { Reading } from './reading.js';

const TOP = 'https://acme.example/ard.json';
const LABS = 'https://labs.acme.example/ard.json';
const PARTNER = 'https://partner.example/ard.json';
const CARD = 'https://labs.acme.example/agent-card.json';

/** Tests reach one zone only, so the downloads are played. */
async function read(zone, nestedUrl, nestedZone) {
  const served = { [TOP]: [zone, manifestEntry(nestedUrl)], [nestedUrl]: [nestedZone, cardEntry(CARD)] };
  async function download({ url, reach }) {
    const [zone, entry] = served[url];
    if (!isWithinReach(zone, reach)) return { ok: false, reason: 'address-refused', detail: 'Refused.' };
    return { ok: true, url, status: 200, zone, body: Readable.from([JSON.stringify({ entries: [entry] })]) };
  }
  const reading = new Reading({ download });
  const entries = await Array.fromAsync(
    readSource({ url: TOP, kind: 'manifest', authoritative: true }, reading),
  );
  return { targets: entries.map(({ text }) => text), zone: reading.zone, doubt: reading.doubt };
}

it.each([
  ['private', LABS, 'private', CARD],
  ['private', LABS, 'public', LABS],
  ['public', LABS, 'private', LABS],
  ['public', PARTNER, 'public', PARTNER],
])('a %s manifest that nests %s, which is %s, lists %s', async (zone, nestedUrl, nestedZone, target) => {
  expect(await read(zone, nestedUrl, nestedZone)).toEqual({ targets: [target], zone });
});
