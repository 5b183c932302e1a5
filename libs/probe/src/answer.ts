import type { Failure, FailureReason, Hop, Reply, Zone } from '@app/egress';
import { parseUrl } from '@app/url';
import { readPayload, type Payload, type ProtocolError } from './payload.js';

export type AnswerKind =
  | FailureReason
  // Walls
  | 'challenged'
  | 'denied'
  | 'blocked'
  | 'payment-asked'
  | 'redirected'
  // Errors of A2A. Only the first is proof by itself: it names the error in an ErrorInfo.
  | 'task-not-found-typed'
  | 'task-not-found'
  | 'version-refused'
  | 'operation-refused'
  // Any JSON-RPC server
  | 'method-unknown'
  | 'request-invalid'
  | 'params-invalid'
  | 'internal-error'
  | 'other-error'
  | 'result'
  | 'mcp'
  // Any web server
  | 'server-error'
  | 'not-found'
  | 'bad-request'
  | 'html'
  | 'card'
  | 'other-json'
  | 'not-json';

/** What one request showed. It holds nothing of the reply's body but an error code. */
export interface Answer {
  kind: AnswerKind;
  httpStatus?: number;
  /** The JSON-RPC error code. */
  code?: number;
  /** The redirect that answered, or else the last one that was followed. */
  redirect?: Hop;
  zone?: Zone;
  latencyMs?: number;
  failure?: Pick<Failure, 'detail' | 'unconnected'>;
}

/** What was asked, as far as reading the reply depends on it. */
export interface Asked {
  id: string;
  jsonRpc: boolean;
}

const STANDARD_ERRORS: Partial<Record<number, AnswerKind>> = {
  [-32602]: 'params-invalid',
  [-32603]: 'internal-error',
};

/** Careful not to match a server that repeats our request: "Method tasks/get not found". */
const NO_SUCH_TASK =
  /(?<![\w/-])task(?:[ _]?id)?\b.{0,120}\b(?:not found|not be found|not exist|doesn't exist)|\btask_?not_?found|\b(?:unknown|no such) task\b/i;

/** Equal for two answers that are the same evidence. */
export function signature({ kind, httpStatus = 0, code = 0 }: Answer): string {
  return `${kind} ${httpStatus} ${code}`;
}

export function classify(outcome: Reply | Failure, asked: Asked): Answer {
  if (!outcome.ok) {
    const failure = { detail: withoutId(outcome.detail, asked), unconnected: outcome.unconnected };
    return { kind: outcome.reason, failure };
  }
  const payload = readPayload(outcome);
  return {
    kind: wallKind(outcome, payload) ?? protocolKind(outcome, payload, asked) ?? webKind(outcome, payload),
    httpStatus: outcome.status,
    code: payload.error?.code,
    redirect: redirectOf(outcome, asked),
    zone: outcome.zone,
    latencyMs: outcome.latencyMs,
  };
}

function wallKind({ status, headers }: Reply, { error, form }: Payload): AnswerKind | undefined {
  // The Go SDK refuses callers with JSON-RPC codes of its own, under HTTP 200.
  if (status === 401 || status === 403 || error?.code === -31401 || error?.code === -31403) {
    if (headers['www-authenticate']) return 'challenged';
    return status === 403 && form === 'html' ? 'blocked' : 'denied';
  }
  if (status === 402) return 'payment-asked';
  return isRedirect(status) ? 'redirected' : undefined;
}

function protocolKind(reply: Reply, payload: Payload, asked: Asked): AnswerKind | undefined {
  const { error } = payload;
  if (error) {
    const { code, reason, message } = error;
    if (reason === 'TASK_NOT_FOUND') return 'task-not-found-typed';
    // MCP uses -32001 too, for a lost session, but then without the request's id.
    const answersUs = asked.jsonRpc ? payload.id === asked.id : reply.status === 404;
    if (answersUs && (code === -32001 || NO_SUCH_TASK.test(message))) return 'task-not-found';
    if (code === -32009 || reason === 'VERSION_NOT_SUPPORTED') return 'version-refused';
    if (code === -32004 || reason === 'UNSUPPORTED_OPERATION') return 'operation-refused';
    if (code === -32008 || reason === 'EXTENSION_SUPPORT_REQUIRED') return 'operation-refused';
    if (code === -32601) return 'method-unknown';
    if (code === -32600) return 'request-invalid';
    if (isMcpError(reply, payload, error)) return 'mcp';
  }
  if (reply.headers['mcp-session-id'] !== undefined) return 'mcp';
  if (payload.hasResult) return 'result';
  return error?.code === undefined ? undefined : (STANDARD_ERRORS[error.code] ?? 'other-error');
}

function isMcpError({ status }: Reply, { id }: Payload, { code, message }: ProtocolError): boolean {
  if (id === null && code === -32000) return status === 400 || status === 406;
  if (id === null && code === -32001) return status === 404;
  // MCP has a `tasks/get` of its own, whose parameter is `taskId` where A2A's is `id`.
  return code !== undefined && message.includes('taskId') && /missing|required|undefined/i.test(message);
}

function webKind({ status }: Reply, { form }: Payload): AnswerKind {
  if (status >= 500) return 'server-error';
  if (status === 404 || status === 405 || status === 410) return 'not-found';
  return (status === 400 || status === 422) && form !== 'html' ? 'bad-request' : form;
}

function isRedirect(status: number): boolean {
  return status >= 300 && status < 400;
}

function redirectOf({ status, headers, url, hops }: Reply, asked: Asked): Hop | undefined {
  const hop = isRedirect(status) ? { status, to: headers.location } : hops.at(-1);
  const to = hop?.to ? parseUrl(hop.to, url) : null;
  if (!hop || !to?.protocol.startsWith('http')) return undefined;
  // A login page's query and path parameters differ on every visit.
  return { status: hop.status, to: withoutId(to.origin + to.pathname.split(';')[0], asked) };
}

function withoutId(text: string, { id }: Asked): string {
  return text.replaceAll(id, '{id}');
}
