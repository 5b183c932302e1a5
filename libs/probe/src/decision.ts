import { signature, type Answer } from './answer.js';
import { withoutLookup } from './empty-send.js';
import type { Conclusion, Inquiry, Lookup } from './inquiry.js';
import { kinds, MEANINGS, SPEAKS_A2A } from './meanings.js';
import { acceptedEmptySend, keep, type ProbePlan } from './plan.js';
import { declaredDialect, literalVersion, type Route } from './question.js';
import { probeReasons, type ProbeReason } from './reasons.js';
import type { Endpoint } from './target.js';

export interface DecisionOptions {
  /** Run the whole decision table even if the plan's one request is answered as before. Default false. */
  thorough?: boolean;
  /** The card is listed for the first time or has changed, which allows an empty send. Implies `thorough`. */
  cardIsNew?: boolean;
}

export interface Decision {
  plan: ProbePlan;
  /** The answer that the plan expects next time. Absent if nothing was asked. */
  answer?: Answer;
}

const NEEDS_CONTROL = kinds(
  'task-not-found',
  'operation-refused',
  'params-invalid',
  'internal-error',
  'other-error',
  'other-json',
);
const NO_SUCH_METHOD = kinds('method-unknown', 'request-invalid');
const NO_SUCH_PATH = kinds('not-found', 'html');

/** Decides what an endpoint is. The plan that comes back is `previous` itself if nothing changed. */
export function* decide(
  endpoint: Endpoint,
  previous: ProbePlan | undefined,
  { thorough, cardIsNew }: DecisionOptions,
): Inquiry<Decision> {
  if (previous && !thorough && !cardIsNew) {
    const { answer } = yield* lookUp(previous);
    if (signature(answer) === previous.expect) return { plan: previous, answer };
  }

  const known = cardIsNew && !acceptedEmptySend(previous) ? 'due' : previous?.emptySend;
  const { route, answer, reason, emptySend = known } = yield* conclude(endpoint, known);
  const plan: ProbePlan = {
    dialect: route.dialect,
    variant: route.variant,
    expect: signature(answer),
    reason,
  };
  if (emptySend && (emptySend !== 'due' || probeReasons[reason].status !== 'live'))
    plan.emptySend = emptySend;
  return { plan: keep(previous, plan), answer };
}

/** For an endpoint that gets no request at all. */
export function decideUnasked(reason: ProbeReason, previous: ProbePlan | undefined): Decision {
  return { plan: keep(previous, { dialect: '1.0', variant: 'standard', expect: '', reason }) };
}

function* conclude(endpoint: Endpoint, emptySend: ProbePlan['emptySend']): Inquiry<Conclusion> {
  const dialect = declaredDialect(endpoint);
  const other: Route = { dialect: dialect === '1.0' ? '0.x' : '1.0', variant: 'standard' };
  const first = yield* lookUp({ dialect, variant: 'standard' });
  const { kind } = first.answer;

  if (kind === 'version-refused') {
    const literal: Route[] = literalVersion(endpoint) ? [{ dialect, variant: 'literal-version' }] : [];
    return yield* tryInstead(first, [...literal, other]);
  }
  if (endpoint.binding !== 'JSONRPC') {
    const tenantFirst: Route[] = endpoint.tenant ? [{ dialect: '1.0', variant: 'tenant-first' }] : [];
    return yield* tryInstead(first, NO_SUCH_PATH.has(kind) ? [...tenantFirst, other] : []);
  }
  if (kind === 'bad-request') return yield* tryInstead(first, [{ dialect, variant: 'lookup-by-path' }]);
  if (!NO_SUCH_METHOD.has(kind)) return yield* weigh(first);

  const second = yield* lookUp(other);
  const isMissingToo = NO_SUCH_METHOD.has(second.answer.kind) || second.answer.kind === 'version-refused';
  return yield* isMissingToo ? withoutLookup(endpoint, [first, second], emptySend) : weigh(second);
}

function* lookUp({ dialect, variant }: Route): Inquiry<Lookup> {
  return { route: { dialect, variant }, answer: yield { call: 'lookup', dialect, variant } };
}

/** Takes the first route that is answered in A2A. If none is, the declared route's answer stands. */
function* tryInstead(declared: Lookup, routes: Route[]): Inquiry<Conclusion> {
  for (const route of routes) {
    const lookup = yield* lookUp(route);
    if (SPEAKS_A2A.has(lookup.answer.kind)) return yield* weigh(lookup);
  }
  return yield* weigh(declared);
}

function* weigh({ route, answer }: Lookup): Inquiry<Conclusion> {
  if (answer.kind === 'params-invalid' && route.variant === 'standard') {
    return yield* weigh(yield* lookUp({ ...route, variant: 'with-context' }));
  }
  if (NEEDS_CONTROL.has(answer.kind)) {
    const control = yield { call: 'control', ...route };
    if (signature(control) === signature(answer)) return { route, answer, reason: 'catch-all' };
  }
  const isServerError = answer.kind === 'other-error' && (answer.httpStatus ?? 0) >= 500;
  return { route, answer, reason: isServerError ? 'server-error' : MEANINGS[answer.kind] };
}
