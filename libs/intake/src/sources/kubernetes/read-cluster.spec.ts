import { Readable } from 'node:stream';
import { describe, expect, it } from '@jest/globals';
import { sourceSettingsSchema } from '../source.js';
import { SourceFetcher } from '../source-fetcher.js';
import { completeSettings } from '../source-settings.js';
import { isClusterUnchanged, readCluster } from './read-cluster.js';

const cluster = { origin: 'https://10.96.0.1' };
const settings = { cluster, clusterDomain: 'corp.local' };
const HOST = 'a.shop.svc.corp.local';
const ports = [
  { name: 'dns', protocol: 'UDP', port: 53 },
  { name: 'web', port: 80, targetPort: 8080 },
  { name: 'a2a', port: 9000, targetPort: 'a2a' },
];

const service = (name, metadata = {}, spec = {}) => ({
  metadata: { name, namespace: 'shop', ...metadata },
  spec: { ports, ...spec },
});
const page = (items, token?) => ({
  kind: 'ServiceList',
  metadata: { resourceVersion: '7', continue: token },
  items,
});
const annotated = (values) => ({
  annotations: Object.fromEntries(
    Object.entries(values).map(([name, value]) => [`a2a.rollcall/${name}`, value]),
  ),
});

/** A real API server cannot be made to fail on cue, so the answers are played: each a status, a document or a failure. */
function playing(...answers) {
  const asked = [];
  async function download({ url }) {
    asked.push(new URL(url));
    const answer = answers.shift();
    if (answer.ok === false) return answer;
    const body = Readable.from([Buffer.from(typeof answer === 'string' ? answer : JSON.stringify(answer))]);
    return { ok: true, zone: 'private', status: typeof answer === 'number' ? answer : 200, body };
  }
  return { asked, fetcher: new SourceFetcher({ download, refusalOf: async () => undefined }) };
}

const sourceWith = (given = {}) =>
  completeSettings(sourceSettingsSchema.parse({ kind: 'kubernetes', ...given }), cluster);

async function read(answers, given?) {
  const { asked, fetcher } = playing(...answers);
  const items = await Array.fromAsync(readCluster(sourceWith(given), fetcher, settings));
  return { items, asked, doubt: fetcher.doubt, gap: fetcher.gap };
}

describe('a Service', () => {
  it.each([
    [{}, {}, `http://${HOST}/`],
    [{ port: '8443', scheme: 'HTTPS', path: '/card.json' }, {}, `https://${HOST}:8443/card.json`],
    [{ port: 'a2a' }, {}, `http://${HOST}:9000/`],
    [{ path: '//other.example' }, {}, `http://${HOST}//other.example`],
    [{}, { clusterIP: 'None' }, `http://${HOST}:8080/`],
    [{ scheme: 'https' }, { externalName: 'agent.example.', ports: [] }, 'https://agent.example/'],
  ])('with %j and %j is looked for at %s', async (annotations, spec, text) => {
    expect((await read([page([service('a', annotated(annotations), spec)])])).items).toMatchObject([
      { text },
    ]);
  });

  it.each([
    [{ port: '70000' }, 'a2a.rollcall/port must be'],
    [{ port: '80@other.example' }, 'a2a.rollcall/port must be'],
    [{ port: '25' }, 'Port 25'],
    [{ path: '@other.example' }, 'a2a.rollcall/path must'],
    [{ path: '/card?token=hunter2' }, 'a credential'],
    [{ scheme: 'grpc' }, 'a2a.rollcall/scheme must'],
    [{ prot: '80' }, 'a2a.rollcall/prot is unknown'],
    [{}, 'no TCP port', { ports: [] }],
  ])('with %j is rejected by name', async (annotations, cause, spec = {}) => {
    const { items, doubt } = await read([page([service('a', annotated(annotations), spec), service('b')])]);
    expect(items).toMatchObject([
      { reason: expect.stringMatching(`^Service shop/a: .*${cause}`) },
      { line: 2 },
    ]);
    expect(doubt).toBeUndefined();
  });

  it('gives its namespace, and the labels that fit', async () => {
    const labels = {
      'a2a.rollcall/agent': 'true',
      'app.kubernetes.io/name': 'A',
      Tier: '1',
      empty: '',
      namespace: 'other',
    };
    const { items } = await read([page([service('a', { labels })])]);
    expect(items[0].labels).toEqual(['app.kubernetes.io/name:A', 'namespace:shop', 'tier:1']);
  });

  it('is gone once it is being deleted', async () => {
    expect((await read([page([service('a', { deletionTimestamp: '2027-01-01T00:00:00Z' })])])).items).toEqual(
      [],
    );
  });
});

describe('a list', () => {
  const first = page([service('a')], 'next');

  it('starts again when its continue token has expired', async () => {
    const { items, asked, doubt } = await read([
      first,
      410,
      page([service('b')], 'new'),
      page([service('c')]),
    ]);
    expect(asked.map(({ searchParams }) => searchParams.get('continue'))).toEqual([
      null,
      'next',
      null,
      'new',
    ]);
    expect([items.map(({ text }) => text[7]), doubt]).toEqual([['b', 'c'], undefined]);
  });

  it.each([
    [[410, first, 410, first, 410], 'went out of date'],
    [[500], 'answered 500'],
    [['{"kind": "ServiceList", "items": ['], 'no list of Services'],
    [[{ items: [] }], 'no list of Services'],
    [[403], 'service account needs the right to list Services in all namespaces'],
    [[{ ok: false, reason: 'address-refused' }], 'https://10.96.0.1, is outside ROLLCALL_ALLOW_NETWORKS'],
  ])('that goes on with %j is doubted', async (rest, cause) => {
    expect(await read([first, ...rest])).toMatchObject({
      items: [{ line: 1 }],
      doubt: expect.stringContaining(cause),
    });
  });

  it('keeps the other namespaces when one is forbidden', async () => {
    const { items, gap } = await read([403, page([service('a')])], { namespaces: ['bank', 'shop'] });
    expect(items).toHaveLength(1);
    expect(gap).toEqual({
      detail: expect.stringContaining('in the namespace bank'),
      wholeDomains: ['shop.svc.corp.local'],
    });
  });

  it.each([
    ['', 0, true],
    ['', 600_000, false],
    [{ type: 'ERROR', object: { code: 410 } }, 0, false],
    [403, 0, false],
    [{ ok: false, reason: 'timeout' }, 0, false],
  ])('whose watch gives %j, %i ms after its read, is unchanged: %s', async (answer, ageMs, isUnchanged) => {
    const cursor = `${Date.now() - ageMs} 7`;
    expect(await isClusterUnchanged(sourceWith(), playing(answer).fetcher, settings, cursor)).toBe(
      isUnchanged,
    );
  });
});

describe('the settings', () => {
  it.each(['a', '!a', 'a=', 'a.b/c==d, e!=f', 'a in (b, c),d notin (e),f'])(
    'take the selector %s',
    (selector) => {
      expect(sourceWith({ selector })).toMatchObject({ selector, authoritative: true, intervalSeconds: 3 });
    },
  );

  it.each([
    [{ selector: '' }, 'label selector'],
    [{ selector: 'app: billing' }, 'label selector'],
    [{ namespaces: ['../secrets'] }, 'name of a namespace'],
    [{ kind: 'list' }, 'needs a `url`'],
    [{ kind: 'json', url: 'https://a.example', selector: 'a' }, 'does not apply'],
  ])('refuse %j', (given, message) => expect(() => sourceWith(given)).toThrow(message));

  it('need a URL outside a cluster', () => {
    expect(() => completeSettings({ kind: 'kubernetes' })).toThrow('does not run in a Kubernetes cluster');
  });
});
