import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Deferral, Failure, OutboundRequest, Reply, Visit } from '@app/egress';
import { readPayload } from './payload.js';
import { declaredDialect, headersFor, METHODS, restUrl, type Route } from './question.js';
import type { Endpoint } from './target.js';

const MAX_REPLY_BYTES = 1024 * 1024;

export interface TestMessage extends Pick<OutboundRequest, 'reach' | 'authenticate'> {
  text: string;
}

/** What an endpoint made of a test message. It holds nothing of the reply's content. */
export interface TestReply {
  ok: true;
  replied: boolean;
  detail: string;
}

const STATES =
  /^(?:task_state_)?(submitted|working|completed|failed|cancell?ed|rejected|input.required|auth.required|unknown)$/i;

const parts = z.array(z.looseObject({})).min(1);
/** The role tells an agent's message from an echo of ours. */
const message = z
  .object({ role: z.enum(['agent', 'ROLE_AGENT']), parts: parts.optional(), content: parts.optional() })
  .refine((given) => given.parts ?? given.content)
  .transform(() => 'a message');
const task = z
  .object({ id: z.string(), status: z.object({ state: z.string().regex(STATES) }) })
  .transform(({ status }) => `a task in the state ${status.state.replace(STATES, '$1').toLowerCase()}`);

/** JSON-RPC before 1.0 returns the object bare; the other forms name it. */
const resultSchema = z.union([
  message,
  task,
  z.object({ message }).transform((given) => given.message),
  z.object({ task }).transform((given) => given.task),
]);

function paramsOf(
  { binding, protocolVersion, tenant }: Endpoint,
  { dialect }: Route,
  id: string,
  text: string,
) {
  if (dialect === '1.0') {
    return {
      tenant: (binding === 'JSONRPC' && tenant) || undefined,
      message: { messageId: id, role: 'ROLE_USER', parts: [{ text }] },
    };
  }
  if (binding !== 'JSONRPC') return { message: { messageId: id, role: 'ROLE_USER', content: [{ text }] } };
  return protocolVersion === '0.1'
    ? { id, message: { role: 'user', parts: [{ type: 'text', text }] } }
    : { message: { kind: 'message', messageId: id, role: 'user', parts: [{ kind: 'text', text }] } };
}

function phraseMessage(endpoint: Endpoint, route: Route, id: string, text: string) {
  const headers = { ...headersFor(endpoint, route), 'content-type': 'application/json' };
  const params = paramsOf(endpoint, route, id, text);
  if (endpoint.binding !== 'JSONRPC') {
    return { url: restUrl(endpoint, route, '/message:send'), headers, body: JSON.stringify(params) };
  }
  const method = METHODS[route.dialect][endpoint.protocolVersion === '0.1' ? 'send-0.1' : 'send'];
  return { url: endpoint.url, headers, body: JSON.stringify({ jsonrpc: '2.0', id, method, params }) };
}

function judge(reply: Reply, { binding }: Endpoint, id: string): TestReply {
  const { json, id: echoed, error } = readPayload(reply);
  const result = binding === 'JSONRPC' ? echoed === id && json?.result : json;
  const content = reply.status >= 200 && reply.status < 300 && resultSchema.safeParse(result).data;
  if (content) return { ok: true, replied: true, detail: `The agent replied with ${content}.` };
  const seen = error?.code === undefined ? 'no A2A task or message' : `error ${error.code}`;
  return { ok: true, replied: false, detail: `The endpoint answered HTTP ${reply.status} with ${seen}.` };
}

/** Runs the agent, and so needs its owner's word. `route` is how its endpoint was last spoken to. */
export async function sendTestMessage(
  visit: Visit,
  endpoint: Endpoint,
  { text, reach, authenticate }: TestMessage,
  route: Route = { dialect: declaredDialect(endpoint), variant: 'standard' },
): Promise<TestReply | Failure | Deferral> {
  const id = randomUUID();
  // Of the ways to depart from the specification, only those that leave the URL as the owner gave it.
  const variant = route.variant === 'literal-version' ? route.variant : 'standard';
  const outcome = await visit.fetch({
    ...phraseMessage(endpoint, { dialect: route.dialect, variant }, id, text),
    method: 'POST',
    purpose: 'message',
    reach,
    authenticate,
    redirects: 'none',
    firstEvent: true,
    maxBytes: MAX_REPLY_BYTES,
  });
  return outcome.ok ? judge(outcome, endpoint, id) : outcome;
}
