import { STATUS_CODES } from 'node:http';
import { sample } from 'openapi-sampler';
import { z } from 'zod';
import { type AccessRule, ANONYMOUS_SCOPES } from '@app/access';
import { Problem, problemSchema } from '@app/base';
import { type Settings, VERSION } from '@app/config';
import type { ServedOperation } from '../http/serves.js';
import { addExamples, BY_FIELD, WHOLE_REPLIES } from './examples.js';
import { inputSchemaOf, type JsonSchema, outputSchemaOf } from './json-schema.js';
import type { DocumentedRoute } from './routes.js';

const DESCRIPTION = `A registry of A2A agents that keeps checking that each one answers.

Errors are RFC 9457 problem documents with a stable \`code\`, except under \`/ard\`, which has ARD's own form.
Lists are paged: pass \`nextCursor\` as \`cursor\`. A reply may gain fields at any time.`;

/** The OpenAPI document of every route that serves an operation. */
export function documentOf(
  routes: DocumentedRoute[],
  { access, oidcAudience }: Pick<Settings, 'access' | 'oidcAudience'>,
) {
  const components = new Components();
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes.toSorted((a, b) => rank(a) - rank(b))) {
    const { path, method, served } = route;
    if (!served) continue;
    (paths[path] ??= {})[method] = {
      operationId: operationId(route, served),
      summary: served.spec.summary,
      description: served.spec.description,
      tags: [tagOf(route)],
      security: securityOf(served.spec.access, access),
      ...requestOf(route, served, components),
      responses: responsesOf(route, served, components),
    };
  }
  const orToken = oidcAudience ? ` Or the identity provider's access token for ${oidcAudience}.` : '';
  const bearer = { type: 'http', scheme: 'bearer', description: `A key, or the admin token.${orToken}` };
  return {
    openapi: '3.1.0',
    info: { title: 'Rollcall', version: VERSION, description: DESCRIPTION },
    paths,
    components: { schemas: components.schemas, securitySchemes: { bearer } },
  };
}

/** Readers come for search, and for REST before the other protocols. */
const rank = ({ path }: DocumentedRoute) =>
  ['/v1/search', '/v1/submissions', '/v1/', '/ard', '/'].findIndex((start) => path.startsWith(start));

const tagOf = ({ path }: DocumentedRoute) =>
  /^\/(?:v1\/(\w+)|(ard|a2a|mcp)\b)/.exec(path)?.findLast(Boolean) ?? 'service';

/** Generators make method names of these, so a second path to one handler needs its own. */
function operationId({ path, isAlias }: DocumentedRoute, { name }: ServedOperation): string {
  const suffix = isAlias ? `_${path.match(/(?<![{\w])(?!v1|well|known)[a-z]+/g)?.join('_')}` : '';
  return `${name.charAt(0).toLowerCase()}${name.slice(1)}${suffix}`;
}

/** An empty requirement means that a key is optional. */
function securityOf(rule: AccessRule, access: Settings['access']): object[] {
  if (rule === 'public') return [];
  const withKey = { bearer: [rule] };
  return ANONYMOUS_SCOPES[access].some((scope) => scope === rule) ? [{}, withKey] : [withKey];
}

/** About the request, not about what it sends, so these are shown in the query string of a POST too. */
const QUERY_ONLY = ['wait'];

const CARD_BODY = {
  required: true,
  content: {
    'application/json': {
      schema: { type: 'object', description: 'An A2A Agent Card.', additionalProperties: true },
      example: WHOLE_REPLIES.GetCard,
    },
  },
};

const hasBody = ({ method }: DocumentedRoute) => ['post', 'put', 'patch'].includes(method);

/** Sorts the fields of an operation's input into the path, the query string and the body. */
function requestOf(
  route: DocumentedRoute,
  { spec, accepts = {}, query = QUERY_ONLY, takesCard }: ServedOperation,
  components: Components,
) {
  const { properties = {}, required = [], ...input } = components.input(spec.input);
  const example = spec.example ?? {};
  const placeOf = (name: string) => {
    if (route.path.includes(`{${name}}`)) return 'path';
    return hasBody(route) && !query.includes(name) ? 'body' : 'query';
  };
  const inBody = <Value>(fields: Record<string, Value>) =>
    Object.fromEntries(Object.entries(fields).filter(([name]) => placeOf(name) === 'body'));

  const parameters = Object.entries(properties)
    .filter(([name]) => placeOf(name) !== 'body')
    .map(([name, field]) => {
      const { description, ...schema } = field as JsonSchema;
      const place = placeOf(name);
      const isRequired = place === 'path' || required.includes(name);
      return {
        name,
        in: place,
        required: isRequired,
        description,
        schema,
        example: example[name] ?? (place === 'path' ? BY_FIELD[name] : undefined),
      };
    });

  if (takesCard) return { parameters, requestBody: CARD_BODY };
  const fields = inBody(properties);
  if (Object.keys(fields).length === 0) return { parameters };
  const schema = { ...input, properties: fields, required: required.filter((name) => name in fields) };
  const content = { 'application/json': { schema, example: inBody(example) }, ...textContent(accepts) };
  return { parameters, requestBody: { required: true, content } };
}

const textContent = (examples: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(examples).map(([type, example]) => [type, { schema: { type: 'string' }, example }]),
  );

const RETRY_AFTER = { 'Retry-After': { description: 'Seconds to wait.', schema: { type: 'integer' } } };

/** What any route of a kind can answer, as a code, a cause and a fix. */
const PROBLEMS: Record<number, [code: string, detail: string, fix: string]> = {
  400: ['input-invalid', 'A parameter or the body is not valid.', 'Correct the request.'],
  401: [
    'key-missing',
    'A key is needed, or the one sent is not known.',
    'Send `Authorization: Bearer <key>`.',
  ],
  403: ['scope-missing', 'The caller may not do this.', "Ask this registry's operator for a key."],
  404: ['agent-not-found', 'Nothing has this id, or it was removed.', 'Search for the current one.'],
  410: ['cursor-expired', 'Events that followed the cursor are past retention.', 'Start again without it.'],
  413: ['body-too-large', 'The body is longer than the limit.', 'Send less.'],
  414: ['request-refused', 'A path parameter is too long.', 'Correct the request.'],
  429: ['rate-limited', 'The caller has sent too many requests.', 'Wait for as long as Retry-After says.'],
  503: ['database-unavailable', 'The registry cannot reach its database.', 'Try again shortly.'],
};

function responsesOf(route: DocumentedRoute, served: ServedOperation, components: Components) {
  const { name, spec, statuses = {}, produces = {}, failure } = served;
  const json = (schema: z.ZodType, example?: unknown) => {
    const converted = components.output(schema, name);
    return { schema: converted, example: example ?? components.exampleOf(converted) };
  };

  function contentOf(status: number) {
    if (status === 204 || (status >= 300 && status < 400)) return undefined;
    const own = served.bodies?.[status];
    if (own !== undefined) return own ? { 'application/json': json(own) } : undefined;
    if (status >= 400) {
      const [code = 'request-refused', detail = statuses[status] ?? '', fix = 'Correct the request.'] =
        PROBLEMS[status] ?? [];
      const problem = new Problem({ status, code, detail, fix });
      const inOwnForm = failure && { 'application/json': json(failure.schema, failure.of(problem)) };
      return inOwnForm ?? { 'application/problem+json': json(problemSchema, problem.toJSON()) };
    }
    const type = route.contentType?.split(';')[0] ?? 'application/json';
    return {
      ...(type === 'application/json' && { [type]: json(spec.output, WHOLE_REPLIES[name]) }),
      ...textContent(produces),
    };
  }

  const all = [
    ...successesOf(route, served),
    ...problemsOf(route, served),
    ...Object.keys(statuses).map(Number),
  ];
  return Object.fromEntries(
    all.map((status) => [
      status,
      {
        description: statuses[status] ?? PROBLEMS[status]?.[1] ?? STATUS_CODES[status],
        headers: status === 429 ? RETRY_AFTER : undefined,
        content: contentOf(status),
      },
    ]),
  );
}

/** Nest answers a POST with 201, unless the route says otherwise. */
function successesOf({ method, status }: DocumentedRoute, { statuses = {} }: ServedOperation): number[] {
  if (status !== undefined || method !== 'post') return [status ?? 200];
  return Object.keys(statuses).some((own) => own.startsWith('2')) ? [] : [201];
}

function problemsOf(route: DocumentedRoute, { spec }: ServedOperation): number[] {
  if (spec.access === 'public') return [];
  return [
    [400, 401, 403, 429, 503],
    route.path.includes('{') ? [404, 414] : [],
    hasBody(route) ? [413] : [],
  ].flat();
}

/** Turns schemas into OpenAPI's, and collects those that have a name. */
class Components {
  readonly schemas: Record<string, JsonSchema> = {};

  /** One named schema may read differently as input, where a field with a default can be left out. */
  input(schema: z.ZodType): JsonSchema {
    return this.hoist(inputSchemaOf(schema), 'Input');
  }

  output(schema: z.ZodType, owner: string): JsonSchema {
    // Wrapped, so that a named schema becomes a reference even at the top.
    const converted = outputSchemaOf(z.object({ value: schema }));
    for (const [name, definition] of Object.entries({ ...converted.$defs, [owner]: converted }))
      addExamples(definition, name);
    return this.hoist(converted, '').properties?.value as JsonSchema;
  }

  /** A value that fits the schema, put together from the examples of its parts. */
  exampleOf(schema: JsonSchema): unknown {
    return sample(schema as object, { quiet: true }, { components: { schemas: this.schemas } });
  }

  private hoist(converted: JsonSchema, suffix: string): JsonSchema {
    const { $defs = {}, ...schema } = JSON.parse(JSON.stringify(converted), (key, value: unknown) =>
      key === '$ref' && typeof value === 'string'
        ? `${value.replace('#/$defs/', '#/components/schemas/')}${suffix}`
        : value,
    ) as JsonSchema;
    for (const [name, definition] of Object.entries($defs)) this.schemas[`${name}${suffix}`] = definition;
    return schema;
  }
}
