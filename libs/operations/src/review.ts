import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { agentIsAlias, AgentReader, agentSchema, Moderation, seenFrom } from '@app/registry';
import { type InputOf, operation } from './operation.js';
import { agentId, label } from './parameters.js';

@Injectable()
export class Reviews {
  constructor(
    private readonly moderation: Moderation,
    private readonly agents: AgentReader,
  ) {}

  /** Decides on a listed agent, and gives it as it then is. An alias is refused, since its publisher chose where it points. */
  async decide(id: string, caller: Caller, decision: (moderation: Moderation) => Promise<void>) {
    if ((await this.agents.resolveId(id, caller.viewer)) !== id.toLowerCase()) throw agentIsAlias();
    await decision(this.moderation);
    return seenFrom(caller.registryUrl, await this.agents.get(id, caller.viewer));
  }
}

@Injectable()
export class ApproveAgent extends operation({
  summary: 'Approve an agent that is pending or rejected, so that it is listed for everyone who may see it',
  access: 'moderate',
  audit: true,
  changesListings: true,
  input: z.strictObject({
    id: agentId,
    tag: label
      .optional()
      .describe(
        'The `reviewTag` of the agent as you saw it. Needed if its endpoint or authentication changed while it waited.',
      ),
  }),
  example: { tag: '5f0c2b8e6a17' },
  output: agentSchema,
}) {
  constructor(private readonly reviews: Reviews) {
    super();
  }

  protected handle({ id, tag }: InputOf<typeof ApproveAgent>, caller: Caller) {
    return this.reviews.decide(id, caller, (moderation) => moderation.approve(id, tag));
  }
}

@Injectable()
export class RejectAgent extends operation({
  summary: 'Reject an agent. It stays rejected, whatever its card does, until it is approved',
  description: 'If it was listed without a key, anyone who submits it is told the reason.',
  access: 'moderate',
  audit: true,
  changesListings: true,
  input: z.strictObject({ id: agentId, reason: label.describe('Shown to its team and its submitter.') }),
  example: { reason: 'Production agents must ask for OAuth.' },
  output: agentSchema,
}) {
  constructor(private readonly reviews: Reviews) {
    super();
  }

  protected handle({ id, reason }: InputOf<typeof RejectAgent>, caller: Caller) {
    return this.reviews.decide(id, caller, (moderation) => moderation.reject(id, reason));
  }
}
