import { Injectable } from '@nestjs/common';
import { AgentReader, agentSchema } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class GetAgent extends operation({
  summary: 'Get one agent, with its skills, health and findings',
  access: 'read',
  ...byId('agent'),
  output: agentSchema,
}) {
  constructor(private readonly agents: AgentReader) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetAgent>) {
    return this.agents.get(id);
  }
}
