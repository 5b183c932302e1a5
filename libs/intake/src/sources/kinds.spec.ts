import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { isWithinReach } from '@app/egress';
import { cardEntry, manifestEntry } from '../../../../test/support/documents.js';
import { kindOf } from './kinds.js';
import { sourceSettingsSchema } from './source.js';
import { SourceFetcher } from './source-fetcher.js';

const TOP = 'https://acme.example/ard.json';
const LABS = 'https://labs.acme.example/ard.json';
const PARTNER = 'https://partner.example/ard.json';
const CARD = 'https://labs.acme.example/agent-card.json';

/** Tests reach one zone only, so the downloads are played: `serve` gives a URL's document, and what differs in its reply. */
async function read(settings, serve) {
  async function download({ url, reach }) {
    const { document, ...reply } = { url, zone: 'public', hops: [], ...serve(url) };
    if (!isWithinReach(reply.zone, reach))
      return { ok: false, reason: 'address-refused', detail: 'Refused.' };
    const body = Readable.from([Buffer.from(JSON.stringify(document) ?? '')]);
    return { ok: true, status: 200, body, ...reply };
  }
  const fetcher = new SourceFetcher({ download });
  const targets = [];
  try {
    const source = sourceSettingsSchema.parse({ url: TOP, ...settings });
    for await (const { line, text, inline = '' } of kindOf(source).read(source, fetcher))
      targets.push(text ? text + inline : line);
  } catch (error) {
    fetcher.note(error);
  }
  return { targets, zone: fetcher.zone, doubt: fetcher.doubt };
}

it.each([
  ['private', LABS, 'private', CARD],
  ['private', LABS, 'public', LABS],
  ['public', LABS, 'private', LABS],
  ['public', PARTNER, 'public', PARTNER],
])('a %s manifest that nests %s, which is %s, lists %s', async (zone, nestedUrl, nestedZone, target) => {
  const served = {
    [TOP]: { zone, document: { entries: [manifestEntry(nestedUrl)] } },
    [nestedUrl]: { zone: nestedZone, document: { entries: [cardEntry(CARD)] } },
  };
  const source = { kind: 'manifest', authoritative: true };
  expect(await read(source, (url) => served[url])).toEqual({ targets: [target], zone });
});

it.each([
  ['meta.notes.a2a.example/url', { meta: { notes: { 'a2a.example/url': CARD } } }],
  ['a.b/c.url', { a: {}, 'a.b/c': { url: CARD } }],
  ['https://example.com/terms#card', { 'https://example.com/terms#card': CARD }],
  ['card.url', { 'card.url': PARTNER, card: { url: CARD } }],
  ['links.0', { links: [CARD] }],
  ['Adresse générale', { 'Adresse générale': CARD }],
])('finds the `urlField` %s in %j', async (urlField, item) => {
  const source = { kind: 'json', urlField, filter: { 'k8s.io/on': true } };
  const document = [{ ...item, 'k8s.io/on': true }, item];
  expect((await read(source, () => ({ document }))).targets).toEqual([CARD]);
});

it('pages by keys that have dots', async () => {
  const paging = { by: 'token', parameter: 'after', field: '@odata.next', totalField: 'meta.@odata.count' };
  const meta = { '@odata.count': 3 };
  const result = await read({ kind: 'json', itemsField: 'value', paging }, (url) => ({
    document:
      url === TOP
        ? { value: [CARD], '@odata.next': 'b', meta }
        : { value: [{ url: PARTNER, '@odata.next': 'c' }], meta },
  }));
  expect(result).toMatchObject({ targets: [CARD, PARTNER], doubt: 'The pages end after 2 of 3 items.' });
});

it('says where credentials go when a source asks for them', async () => {
  expect((await read({}, () => ({ status: 401 }))).doubt).toContain('ROLLCALL_POLICY_FILE');
});

describe('a manifest', () => {
  const readManifest = (entries, reply) =>
    read({ kind: 'manifest' }, () => ({ document: { entries }, ...reply }));

  it.each([
    [302, TOP],
    [308, LABS],
  ])('that redirects with %i has its inline cards at %s', async (status, url) => {
    const inline = cardEntry(undefined, { identifier: 'a', data: {} });
    const { targets } = await readManifest([inline], { url: LABS, hops: [{ status, to: LABS }] });
    expect(targets).toEqual([`${url}#a`]);
  });

  it('has each bad entry rejected, though they share a fault', async () => {
    expect((await readManifest([cardEntry(CARD), cardEntry(), cardEntry()])).targets).toEqual([CARD, 2, 3]);
  });

  it('is doubted if a limit leaves a part of it unread', async () => {
    let nested = cardEntry('/deep.json');
    for (let depth = 0; depth < 5; depth += 1) nested = { ...manifestEntry(), data: { entries: [nested] } };
    expect((await readManifest([cardEntry(CARD), nested])).doubt).toContain('Only a part');
  });
});

describe.each([{ by: 'offset' }, { by: 'token', parameter: 'after', field: 'next' }])(
  'paging by $by',
  (paging) => {
    const readPages = (first, second) =>
      read({ kind: 'json', itemsField: 'data.agents', paging }, (url) => ({
        document: url === TOP ? { data: { agents: [CARD] }, next: 'b', ...first } : second,
      }));

    it('ends at an empty page', async () => {
      expect(await readPages({}, { data: { agents: [] } })).toEqual({ targets: [CARD], zone: 'public' });
    });

    it.each([[{ error: 'Busy.' }], [{ data: null, agents: [] }], [[]], [undefined]])(
      'does not take %j for the last page',
      async (second) => {
        expect(await readPages({}, second)).toMatchObject({ targets: [CARD], doubt: expect.any(String) });
      },
    );

    it.each([3, '3'])('is doubted if the pages end short of a total of %j', async (total) => {
      const { doubt } = await readPages({ total }, { data: { agents: [] }, total });
      expect(doubt).toBe('The pages end after 1 of 3 items.');
    });
  },
);
