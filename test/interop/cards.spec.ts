import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { AgentCard } from '@a2a-js/sdk';
import { parseLegacyAgentCard } from '@a2a-js/sdk/compat/v0_3/client';
import { Ajv } from 'ajv';
import { exportJWK, generateKeyPair } from 'jose';
import { readCard, renderCard } from '@app/card';
import { card03, card10, serveCard, startAgent } from '../support/agent.js';
import { describeWithReferenceData, referencePath } from '../support/reference-data.js';
import { startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, json, stopSites } from '../support/site.js';
import { folderOf } from './install.js';

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

const python = (version, command, input) =>
  JSON.parse(
    execFileSync('venv/bin/python', ['cards.py', command], {
      cwd: folderOf(`python-${version}`),
      input: JSON.stringify(input),
    }).toString(),
  );

it.each([
  ['1', card10, { apiKeySecurityScheme: { location: 'header', name: 'x-key' } }],
  ['0.3', card03, { type: 'apiKey', in: 'header', name: 'x-key' }],
])(
  'verifies a card with Japanese text and an emoji that the Python SDK %s signed',
  async (version, cardOf, scheme) => {
    const [registry, site] = await Promise.all([startRegistry(), startAgent()]);
    const { privateKey, publicKey } = await generateKeyPair('ES256', { extractable: true });
    const card = cardOf(site.url('/a2a'), {
      description: '荷物を追跡します 📦',
      capabilities: {
        streaming: false,
        extensions: [{ uri: 'urn:example:limits', params: { most: 3, note: '' } }],
      },
      securitySchemes: { key: scheme },
    });
    const header = { alg: 'ES256', kid: 'one', typ: 'JOSE', jku: site.url('/keys') };
    site.routes['/keys'] = json({ keys: [{ ...(await exportJWK(publicKey)), kid: 'one' }] });
    site.routes[CARD_PATH] = serveCard(
      python(version, 'sign', { card, header, key: await exportJWK(privateKey) }),
    );

    expect((await registry.submit(site.origin)).agents[0].trust).toMatchObject({ signature: 'verified' });
  },
);

describeWithReferenceData('the rendering of every published card that can be listed', () => {
  const rendered = { 0.3: [], '1.0': [] };

  beforeAll(() => {
    for (const file of readdirSync(referencePath('corpus/cards'))) {
      const bytes = readFileSync(referencePath('corpus/cards', file));
      const { card } = readCard(bytes, { url: `https://publisher.example${CARD_PATH}` });
      if (!card) continue;
      for (const [as, cards] of Object.entries(rendered))
        cards.push(JSON.parse(JSON.stringify(renderCard(card.profile, bytes, as))));
    }
  });

  it('is accepted by the Python SDK of its version', () => {
    expect(rendered['0.3'].length).toBeGreaterThan(100);
    expect(python('0.3', 'parse', rendered['0.3'])).toBe(rendered['0.3'].length);
    expect(python('1', 'parse', rendered['1.0'])).toBe(rendered['1.0'].length);
  });

  it('is read by the JavaScript SDK with its endpoint and skills', () => {
    const parsed = [
      ...rendered['0.3'].map(parseLegacyAgentCard),
      ...rendered['1.0'].map((card) => AgentCard.fromJSON(card)),
    ];
    expect(
      parsed.filter(({ supportedInterfaces, skills }) => !supportedInterfaces[0]?.url || skills.length === 0),
    ).toEqual([]);
  });

  it('is valid under the official 0.3 schema, and lacks nothing that 1.0 requires', () => {
    const schema = JSON.parse(readFileSync(referencePath('protocol/schemas/a2a-v0.3.0.schema.json'), 'utf8'));
    const isValid = new Ajv({ strict: false }).compile({ ...schema, $ref: '#/definitions/AgentCard' });
    expect(rendered['0.3'].filter((card) => !isValid(card))).toEqual([]);

    const faults = rendered['1.0'].flatMap((card) => readCard(JSON.stringify(card)).findings);
    expect(
      faults.filter(({ rule }) => /^(field|skill)-/.test(rule) && rule !== 'skill-id-duplicate'),
    ).toEqual([]);
  });
});
