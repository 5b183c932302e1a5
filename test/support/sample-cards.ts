import { card03, card10 } from './agent.js';

export const ENDPOINT = 'https://agent.example/a2a';

const scopes = { read: 'Read access' };
const tokenUrl = 'https://auth.example/token';
const flows = { authorizationCode: { authorizationUrl: 'https://auth.example/authorize', tokenUrl, scopes } };
const openIdConnectUrl = 'https://auth.example/.well-known/openid-configuration';

const optional = {
  provider: { organization: 'Example Ltd', url: 'https://example.com' },
  documentationUrl: 'https://agent.example/docs',
  iconUrl: 'https://agent.example/icon.png',
  capabilities: {
    streaming: true,
    pushNotifications: false,
    extensions: [
      { uri: 'https://agent.example/ext/v1', description: 'Adds dates.', required: true, params: {} },
    ],
  },
  skills: [
    {
      id: 'track-parcel',
      name: 'Track parcel',
      description: 'Finds a parcel by its number.',
      tags: ['shipping'],
      examples: ['Where is parcel 42?'],
      inputModes: ['text/plain'],
      outputModes: ['application/json'],
    },
  ],
};
const signatures = [{ protected: 'e30', signature: 'c2ln', header: {} }];

const full02 = card03(ENDPOINT, {
  ...optional,
  protocolVersion: '0.2.6',
  additionalInterfaces: [{ url: 'https://agent.example/rest', transport: 'HTTP+JSON' }],
  supportsAuthenticatedExtendedCard: true,
  securitySchemes: {
    key: { type: 'apiKey', in: 'header', name: 'X-Key', description: 'From the portal.' },
    token: { type: 'http', scheme: 'Bearer', bearerFormat: 'JWT' },
    oauth: { type: 'oauth2', flows },
    oidc: { type: 'openIdConnect', openIdConnectUrl },
  },
  security: [{ key: [] }, { oauth: ['read'] }],
});
const full03 = { ...full02, protocolVersion: '0.3.0', signatures };

/** A strictly valid card of each generation, with most optional fields filled in. */
export const fullCards = {
  '0.1': {
    name: 'Parcel Tracker',
    url: ENDPOINT,
    version: '1.0.0',
    provider: { organization: 'Example Ltd' },
    capabilities: { streaming: true, stateTransitionHistory: true },
    authentication: { schemes: ['Bearer'], credentials: 'From the portal.' },
    skills: [{ id: 'track-parcel', name: 'Track parcel' }],
  },
  '0.2': full02,
  '0.3': full03,
  '1.0': card10(ENDPOINT, {
    ...optional,
    signatures,
    securitySchemes: {
      key: { apiKeySecurityScheme: { location: 'header', name: 'X-Key' } },
      token: { httpAuthSecurityScheme: { scheme: 'Bearer' } },
      oauth: { oauth2SecurityScheme: { flows } },
      oidc: { openIdConnectSecurityScheme: { openIdConnectUrl } },
      tls: { mtlsSecurityScheme: {} },
    },
    securityRequirements: [{ schemes: { key: {} } }, { schemes: { oauth: { list: ['read'] } } }],
  }),
  hybrid: {
    ...full03,
    supportedInterfaces: ['1.0', '0.3'].map((protocolVersion) => ({
      url: ENDPOINT,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
  },
};

/** The path, as a list of keys, of every value inside a JSON value. */
export const pathsIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, child]) => [
        [key],
        ...pathsIn(child).map((path) => [key, ...path]),
      ])
    : [];

/** A copy with the value at a path replaced; `undefined` leaves it out of the card's JSON. */
export function replaceAt(value, [key, ...rest], replacement) {
  if (key === undefined) return replacement;
  const child = replaceAt(value?.[key], rest, replacement);
  return Array.isArray(value) ? Object.assign([...value], { [key]: child }) : { ...value, [key]: child };
}
