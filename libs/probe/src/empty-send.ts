import type { Answer } from './answer.js';
import type { Conclusion, Inquiry, Lookup } from './inquiry.js';
import { kinds, MEANINGS, SPEAKS_A2A } from './meanings.js';
import type { EmptySend, ProbePlan } from './plan.js';
import type { Question, Route } from './question.js';
import type { ProbeReason } from './reasons.js';
import type { Endpoint } from './target.js';

const REJECTS_PARAMS = kinds('params-invalid', 'request-invalid', 'internal-error', 'bad-request');
const WALLS = kinds('challenged', 'denied', 'payment-asked');

/** Tells an agent that can only be sent messages from a JSON-RPC server that is no agent. */
export function* withoutLookup(
  endpoint: Endpoint,
  [declared, other]: [Lookup, Lookup],
  known: ProbePlan['emptySend'],
): Inquiry<Conclusion> {
  const control = yield { call: 'control', ...declared.route };
  if (control.failure) return { ...declared, answer: control, reason: MEANINGS[control.kind] };
  // A server that does not turn an invented method away may take any request for a prompt.
  if (!known || control.kind !== 'method-unknown') return { ...declared, reason: 'task-lookup-missing' };

  const emptySend = known === 'due' ? yield* sendEmpty(endpoint, declared.route, other.route) : known;
  if ('kind' in emptySend) return { ...declared, answer: emptySend, reason: MEANINGS[emptySend.kind] };
  const lookup = emptySend.dialect === declared.route.dialect ? declared : other;
  return { ...lookup, reason: emptySend.reason, emptySend };
}

/** Gives the failure instead if the request never left, so that the send stays due. */
function* sendEmpty(endpoint: Endpoint, declared: Route, other: Route): Inquiry<EmptySend | Answer> {
  const sends: Question[] = [
    { call: 'send', ...declared },
    endpoint.protocolVersion === '0.1' ? { call: 'send-0.1', ...declared } : { call: 'send', ...other },
  ];
  let reason: ProbeReason = 'not-a2a';
  for (const send of sends) {
    const answer = yield send;
    if (answer.failure?.unconnected) return answer;
    if (answer.kind === 'version-refused') reason = 'version-refused';
    else if (answer.kind !== 'method-unknown') {
      return { dialect: send.dialect, reason: meaningOfSend(answer), accepted: answer.kind === 'result' };
    }
  }
  return { dialect: declared.dialect, reason, accepted: false };
}

/** The control was refused as unknown, so a server that trips over these parameters knows this method. */
function meaningOfSend({ kind, httpStatus }: Answer): ProbeReason {
  if (WALLS.has(kind)) return MEANINGS[kind];
  const knowsMethod =
    kind === 'result' || httpStatus === 500 || REJECTS_PARAMS.has(kind) || SPEAKS_A2A.has(kind);
  return knowsMethod ? 'send-only' : 'task-lookup-missing';
}
