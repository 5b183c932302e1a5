import type { OutboundRequest } from '@app/egress';
import type { Endpoint } from './target.js';

/** A2A 0.1 to 0.3 share their method names and paths; 1.0 changed both. */
export type Dialect = '0.x' | '1.0';

/** The ways in which real servers need a request to depart from the specification. */
export type Variant =
  | 'standard'
  /** `A2A-Version` exactly as the card writes it: the JavaScript SDK compares the two as strings. */
  | 'literal-version'
  /** LangGraph refuses a lookup that has no `contextId`. */
  | 'with-context'
  /** The Python SDK puts a tenant before the path of the interface, not after it. */
  | 'tenant-first'
  /** Spring AI reads every POST as a send, and serves lookups at `GET {url}/tasks/{id}`. */
  | 'lookup-by-path';

export interface Route {
  dialect: Dialect;
  variant: Variant;
}

/**
 * One request. None carries a message, so none can start an agent: a `lookup` asks for a task that cannot
 * exist, a `control` calls something that cannot exist, and a `send` has no parameters at all.
 */
export interface Question extends Route {
  call: 'lookup' | 'control' | 'send' | 'send-0.1';
}

const CONTROL = 'rollcall-no-such-operation';

export const METHODS = {
  '0.x': { lookup: 'tasks/get', control: CONTROL, send: 'message/send', 'send-0.1': 'tasks/send' },
  '1.0': { lookup: 'GetTask', control: CONTROL, send: 'SendMessage', 'send-0.1': 'tasks/send' },
} as const;

export function isProbed({ binding }: Endpoint): boolean {
  return binding === 'JSONRPC' || binding === 'HTTP+JSON';
}

export function declaredDialect({ protocolVersion }: Endpoint): Dialect {
  return protocolVersion.startsWith('0.') ? '0.x' : '1.0';
}

/** The card's own spelling of its version, where that is fit for a header and not sent anyway. */
export function literalVersion({ claimedVersion = '' }: Endpoint): string | undefined {
  return claimedVersion !== '1.0' && /^[\w.+-]{1,32}$/.test(claimedVersion) ? claimedVersion : undefined;
}

/** Without the header a server assumes 0.3 (A2A 1.0 §3.6). */
export function versionHeader(endpoint: Endpoint, { dialect, variant }: Route): string | undefined {
  if (variant === 'literal-version') return literalVersion(endpoint);
  return dialect === '1.0' ? '1.0' : undefined;
}

export function isJsonRpc({ binding }: Endpoint, { variant }: Route): boolean {
  return binding === 'JSONRPC' && variant !== 'lookup-by-path';
}

export function headersFor(endpoint: Endpoint, route: Route): Record<string, string> {
  // Accepting an event stream too would make an MCP server look like any other JSON-RPC server.
  const headers: Record<string, string> = { accept: 'application/json' };
  const version = versionHeader(endpoint, route);
  if (version) headers['a2a-version'] = version;
  return headers;
}

/** `id` is fresh for each request, and serves as both its JSON-RPC id and the id of the missing task. */
export function phrase(
  endpoint: Endpoint,
  question: Question,
  id: string,
): Pick<OutboundRequest, 'url' | 'method' | 'headers' | 'body'> {
  const headers = headersFor(endpoint, question);
  if (!isJsonRpc(endpoint, question)) {
    const resource = `/${question.call === 'lookup' ? 'tasks' : CONTROL}/${id}`;
    return { url: restUrl(endpoint, question, resource), method: 'GET', headers };
  }

  headers['content-type'] = 'application/json';
  const { call, dialect, variant } = question;
  const params = {
    tenant: dialect === '1.0' ? endpoint.tenant || undefined : undefined,
    id: call === 'lookup' ? id : undefined,
    contextId: variant === 'with-context' ? id : undefined,
  };
  const body = JSON.stringify({ jsonrpc: '2.0', id, method: METHODS[dialect][call], params });
  return { url: endpoint.url, method: 'POST', headers, body };
}

export function restUrl(endpoint: Endpoint, { dialect, variant }: Route, resource: string): string {
  const url = new URL(endpoint.url);
  const base = url.pathname.endsWith('/') ? url.pathname.slice(0, -1) : url.pathname;
  const tenant = endpoint.tenant ? `/${encodeURIComponent(endpoint.tenant.toWellFormed())}` : '';

  if (variant === 'lookup-by-path') url.pathname = base + resource;
  else if (variant === 'tenant-first') url.pathname = tenant + base + resource;
  else url.pathname = base + (dialect === '1.0' ? tenant : '/v1') + resource;
  return url.href;
}
