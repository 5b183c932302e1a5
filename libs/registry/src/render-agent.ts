import { type JsonObject, renderCard, type Rendering } from '@app/card';
import { STATUSES } from '@app/probe';
import type { Agent } from './agent.js';

/** The agent's card with its working interfaces first; by default in the generation that the first of them speaks. */
export function renderAgent(agent: Agent, published: Uint8Array, as?: Rendering): JsonObject {
  const interfaces = agent.interfaces.toSorted(
    (a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status),
  );
  return renderCard(
    { ...agent, interfaces },
    published,
    as ?? (interfaces[0]?.protocolVersion === '1.0' ? '1.0' : '0.3'),
  );
}
