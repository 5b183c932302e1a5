import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { AgentCard, generateAgentCardSignature } from '@a2a-js/sdk';
import { base64url, exportJWK, FlattenedSign, generateKeyPair } from 'jose';
import { canonicalJson } from '@app/card';
import { card03, card10, serveCard, startAgent } from '../support/agent.js';
import { startRegistry, stopRegistries } from '../support/registry.js';
import { CARD_PATH, json, reply, stopSites } from '../support/site.js';

const JAPANESE = { description: '荷物の現在地と到着予定をお知らせします。' };
const API_KEY = { securitySchemes: { key: { apiKeySecurityScheme: { location: 'header', name: 'x-key' } } } };

const flows = { clientCredentials: { tokenUrl: 'https://login.example/token', scopes: { read: 'Reads.' } } };
const OAUTH = { securitySchemes: { login: { oauth2SecurityScheme: { flows } } } };

async function keyPair(kid, alg = 'ES256') {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  return { privateKey, header: { alg, kid, typ: 'JOSE' }, jwk: { ...(await exportJWK(publicKey)), kid } };
}

const [own, trusted] = await Promise.all([keyPair('own'), keyPair('company', 'EdDSA')]);
let registry;

beforeAll(async () => {
  registry = await startRegistry({ ROLLCALL_TRUSTED_KEYS: JSON.stringify({ keys: [trusted.jwk] }) });
});

afterAll(() => Promise.all([stopRegistries(), stopSites()]));

async function signText(card, text, header, key = own.privateKey) {
  const { payload: _payload, ...signature } = await new FlattenedSign(Buffer.from(text))
    .setProtectedHeader(header)
    .sign(key);
  return { ...card, signatures: [...(card.signatures ?? []), signature] };
}

const signWhole = (card, header, key) => signText(card, canonicalJson(card), header, key);
const signWithSdk = (card, header) => generateAgentCardSignature(own.privateKey, header)(card);

/** Lists the card that `make` gives for an endpoint and a header naming the site's key set. */
async function list(make, keySet = json({ keys: [own.jwk] })) {
  const site = await startAgent();
  site.routes['/keys'] = keySet;
  site.routes[CARD_PATH] = serveCard(
    await make(site.url('/a2a'), { ...own.header, jku: site.url('/keys') }, site),
  );
  return (await registry.submit(site.origin)).agents[0];
}

describe('a signed card is verified when it is', () => {
  it.each([
    [
      'signed by the JavaScript SDK',
      (url, header) => signWithSdk(card10(url, { ...JAPANESE, ...API_KEY }), header),
      'over the sdk form',
    ],
    [
      'signed with its token URL',
      (url, header) => signWithSdk(card10(url, OAUTH), header),
      'over the sdk form',
    ],
    [
      'signed by the JavaScript SDK from its typed card, and says that the schemes are not covered',
      async (url, header) =>
        AgentCard.toJSON(await signWithSdk(AgentCard.fromJSON(card10(url, API_KEY)), header)),
      '"securitySchemes"',
    ],
    [
      "signed in the specification's form",
      (url, header) => {
        const card = card10(url, { description: '', capabilities: { streaming: false } });
        const served = {
          ...card,
          securityRequirements: [],
          capabilities: { streaming: false, extensions: [] },
        };
        return signText(served, canonicalJson(card), header);
      },
      'a2a-1.0 form',
    ],
    [
      'signed with its Japanese text escaped, and names that form',
      (url, header) => {
        const card = card10(url, { description: '天気', capabilities: { streaming: true } });
        return signText(card, canonicalJson(card).replace('天気', String.raw`\u5929\u6c17`), header);
      },
      'sdk-python-1.1 form',
    ],
    [
      'signed twice, once with a key that has been retired',
      async (url, header) =>
        signWithSdk(await signWithSdk(card10(url), { ...header, kid: 'retired' }), header),
      'Key "own"',
    ],
    [
      'signed with a key at the usual place, without jku',
      (url, _header, site) => {
        site.routes['/.well-known/jwks.json'] = site.routes['/keys'];
        return signWhole(card03(url), own.header);
      },
      'jwks.json',
    ],
    [
      'signed with a key that the operator trusts',
      (url) => signWhole(card03(url), trusted.header, trusted.privateKey),
      'operator',
    ],
  ])('%s', async (_case, make, detail) => {
    const { trust, findings } = await list(make);
    expect(trust).toMatchObject({ signature: 'verified', signatureDetail: expect.stringContaining(detail) });
    expect(findings.map(({ rule }) => rule)).not.toContain('signature-unverified');
  });
});

describe('a signed card is unverified, and stays listed, when it is', () => {
  const unsecured = (header) => ({
    protected: base64url.encode(JSON.stringify({ ...header, alg: 'none' })),
    signature: '',
  });

  it.each(
    [
      [
        'altered',
        async (url, header) => ({ ...(await signWithSdk(card10(url), header)), name: 'Bank' }),
        'signature-mismatch',
      ],
      [
        'given another endpoint in a field that the SDK does not sign',
        async (url, header) => ({ ...(await signWithSdk(card10(url), header)), url: `${url}/elsewhere` }),
        'endpoints-unsigned',
      ],
      [
        'given a token URL after it was signed',
        async (url, header) => ({ ...(await signWithSdk(card10(url), header)), ...OAUTH }),
        'endpoints-unsigned',
      ],
      [
        'signed with a relative endpoint',
        (_url, header) => signWhole(card03('/a2a'), header),
        'endpoints-unsigned',
      ],
      [
        'signed with alg none',
        (url, header) => card10(url, { signatures: [unsecured(header)] }),
        'algorithm-refused',
      ],
      [
        'signed with an HMAC',
        (url, header) => signWhole(card10(url), { ...header, alg: 'HS256' }, new Uint8Array(32)),
        'algorithm-refused',
      ],
      [
        'signed with an unknown kid',
        (url, header) => signWithSdk(card10(url), { ...header, kid: 'other' }),
        'key-unknown',
      ],
      [
        'signed with an expired key',
        (url, header) => signWithSdk(card10(url), header),
        'key-unknown',
        json({ keys: [{ ...own.jwk, exp: 1 }] }),
      ],
      [
        'without its key set',
        (url, header) => signWithSdk(card10(url), header),
        'key-set-unavailable',
        reply(404),
      ],
      [
        'given a proof that is no JWS',
        (url) => card10(url, { signatures: [{ type: 'DataIntegrityProof' }, 7] }),
        'signature-malformed',
      ],
    ].map((row) => [...row, undefined].slice(0, 4)),
  )('%s', async (_case, make, signatureReason, keySet) => {
    expect(await list(make, keySet)).toMatchObject({
      health: { status: 'live' },
      trust: { signature: 'unverified', signatureReason },
      findings: expect.arrayContaining([expect.objectContaining({ rule: 'signature-unverified' })]),
    });
  });

  it("signed with another site's key set, which is not even fetched", async () => {
    const other = await startAgent();
    other.routes['/keys'] = json({ keys: [own.jwk] });
    const { trust } = await list((url, header) =>
      signWithSdk(card10(url), { ...header, jku: other.url('/keys') }),
    );
    expect(trust).toMatchObject({ signature: 'unverified', signatureReason: 'key-foreign' });
    expect(other.requests).toEqual([]);
  });
});
