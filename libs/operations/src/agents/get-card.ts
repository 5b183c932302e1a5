import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AgentIds, agentNotFound, AgentReader, renderAgent } from '@app/registry';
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
  constructor(
    private readonly ids: AgentIds,
    private readonly agents: AgentReader,
  ) {
    super();
  }

  protected async handle({ id, as }: InputOf<typeof GetCard>) {
    const listedId = await this.ids.resolve(id);
    const published = (await this.agents.cards([listedId])).get(listedId);
    if (!published) throw agentNotFound();
    if (as === undefined) return published;
    return Buffer.from(JSON.stringify(renderAgent(await this.agents.get(listedId), published, as)));
  }
}
