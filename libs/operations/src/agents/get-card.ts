import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { agentNotFound, AgentReader, renderAgent } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { agentId, rendering } from '../parameters.js';

@Injectable()
export class GetCard extends operation({
  summary: "Get an agent's card, byte for byte as it was published",
  access: 'read',
  input: z.strictObject({
    id: agentId,
    as: rendering
      .optional()
      .describe('Give a strictly valid, unsigned rendering in this A2A version instead.'),
  }),
  output: z.instanceof(Uint8Array<ArrayBufferLike>),
}) {
  constructor(private readonly agents: AgentReader) {
    super();
  }

  protected async handle({ id, as }: InputOf<typeof GetCard>) {
    const agent = await this.agents.get(id);
    const published = (await this.agents.cards([agent.id])).get(agent.id);
    if (!published) throw agentNotFound();
    return as === undefined ? published : Buffer.from(JSON.stringify(renderAgent(agent, published, as)));
  }
}
