import { Injectable } from '@nestjs/common';
import { makeBadge } from 'badge-maker';
import { z } from 'zod';
import type { Status } from '@app/probe';
import { AgentReader } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { agentId } from '../parameters.js';

/** Each has a contrast of at least 4.5 to 1 with white text. */
const COLOURS: Record<Status, string> = {
  live: '#1a7f37',
  protected: '#0969da',
  unconfirmed: '#6e7781',
  broken: '#bc4c00',
  down: '#cf222e',
};

@Injectable()
export class GetBadge extends operation({
  summary: "Get an SVG badge that shows an agent's status",
  access: 'read',
  // Image proxies and authors add parameters to get past caches.
  input: z.object({ id: agentId }),
  output: z.string(),
}) {
  constructor(private readonly agents: AgentReader) {
    super();
  }

  protected async handle({ id }: InputOf<typeof GetBadge>) {
    const { status } = (await this.agents.get(id)).health;
    return makeBadge({ label: 'A2A', message: status, color: COLOURS[status] });
  }
}
