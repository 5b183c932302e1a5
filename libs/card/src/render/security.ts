import type { Field } from '../field.js';
import { MAX_SCHEMES } from '../limits.js';
import { readAuth, unwrapScheme } from '../profile/auth.js';

/** The URLs that each OAuth flow needs. */
const FLOWS = {
  authorizationCode: ['authorizationUrl', 'tokenUrl'],
  clientCredentials: ['tokenUrl'],
  deviceCode: ['deviceAuthorizationUrl', 'tokenUrl'],
  implicit: ['authorizationUrl'],
  password: ['tokenUrl'],
};

type Flows = Record<string, object>;

/** A security scheme with all that its kind requires, in the flat shape of 0.3. */
export type Scheme = { description?: string } & (
  | { type: 'apiKey'; name: string; in: string }
  | { type: 'http'; scheme: string; bearerFormat?: string }
  | { type: 'oauth2'; flows: Flows; oauth2MetadataUrl?: string }
  | { type: 'openIdConnect'; openIdConnectUrl: string }
  | { type: 'mutualTLS' }
);

/** Scopes by scheme name; all of them are needed together. */
export type Requirement = Record<string, string[]>;

export interface Security {
  schemes: Record<string, Scheme>;
  /** Alternatives. */
  requirements: Requirement[];
}

const optional = (field: Field) => field.text() || undefined;

/** A scheme that lacks what a client needs to use it is left out, with the requirements that name it. */
export function readSecurity(card: Field): Security {
  const declared = card.get('securitySchemes').members().slice(0, MAX_SCHEMES);
  if (declared.length === 0) return impliedSecurity(card);

  const schemes = Object.fromEntries(
    declared.flatMap((field) => {
      const scheme = readScheme(field);
      return scheme ? [[field.name(), scheme]] : [];
    }),
  );
  const requirements = card
    .first('securityRequirements', 'security')
    .items()
    .slice(0, MAX_SCHEMES)
    .map(readRequirement);
  return {
    schemes,
    requirements: requirements.filter((requirement) =>
      Object.keys(requirement).every((name) => Object.hasOwn(schemes, name)),
    ),
  };
}

/** 0.1 only names its schemes, which is enough for those that HTTP itself defines. */
function impliedSecurity(card: Field): Security {
  const names = readAuth(card).filter((kind) => kind === 'bearer' || kind === 'basic');
  return {
    schemes: Object.fromEntries(names.map((name) => [name, { type: 'http', scheme: name }])),
    requirements: names.map((name) => ({ [name]: [] })),
  };
}

function readScheme(field: Field): Scheme | undefined {
  const { type, body } = unwrapScheme(field);
  const description = optional(body.get('description'));
  switch (type.toLowerCase()) {
    case 'apikey': {
      const [name, location] = [body.get('name').text(), body.first('location', 'in').text().toLowerCase()];
      const usable = name && ['header', 'query', 'cookie'].includes(location);
      return usable ? { type: 'apiKey', description, name, in: location } : undefined;
    }
    case 'http':
    case 'bearer':
    case 'basic': {
      const scheme = body.get('scheme').text() || type.replace(/^http$/i, '');
      return scheme
        ? { type: 'http', description, scheme, bearerFormat: optional(body.get('bearerFormat')) }
        : undefined;
    }
    case 'oauth2': {
      const oauth2MetadataUrl = optional(body.get('oauth2MetadataUrl'));
      return { type: 'oauth2', description, flows: readFlows(body.get('flows')), oauth2MetadataUrl };
    }
    case 'openidconnect': {
      const openIdConnectUrl = body.get('openIdConnectUrl').text();
      return openIdConnectUrl ? { type: 'openIdConnect', description, openIdConnectUrl } : undefined;
    }
    case 'mutualtls':
      return { type: 'mutualTLS', description };
    default:
      return undefined;
  }
}

function readFlows(flows: Field): Flows {
  // The JavaScript SDK can publish its internal form, `{flow: {$case, value}}`.
  const internal = flows.get('flow');
  const complete = Object.entries(FLOWS).flatMap(([kind, needed]) => {
    const flow = internal.get('$case').value === kind ? internal.get('value') : flows.get(kind);
    if (!needed.every((name) => flow.get(name).text())) return [];
    const urls = Object.fromEntries(
      [...needed, 'refreshUrl'].map((name) => [name, optional(flow.get(name))]),
    );
    const scopes = flow.get('scopes');
    const described = Array.isArray(scopes.value)
      ? scopes.texts().map((scope) => [scope, ''] as const)
      : scopes.members().map((scope) => [scope.name(), scope.text()] as const);
    return [[kind, { ...urls, scopes: Object.fromEntries(described) }] as const];
  });
  return Object.fromEntries(complete);
}

function readRequirement(entry: Field): Requirement {
  const wrapped = entry.get('schemes');
  const members = wrapped.present && !Array.isArray(wrapped.value) ? wrapped.members() : entry.members();
  return Object.fromEntries(
    members.map((scopes) => [scopes.name(), [...scopes.texts(), ...scopes.get('list').texts()]]),
  );
}
