import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { Moderation } from '@app/registry';
import { IndexFollower } from '@app/search';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteAgent extends operation({
  summary: 'Remove an agent, so that no later crawl lists it again',
  access: 'moderate-or-owner',
  audit: true,
  ...byId('agent'),
  output: z.void(),
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly follower: IndexFollower,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteAgent>, caller: Caller) {
    const agent = await this.moderation.locate(id);
    caller.requireOver(agent.host, 'moderate');
    await this.moderation.remove(agent.id, caller.owner ? 'deleted-by-owner' : 'deleted');
    await this.follower.caughtUp();
  }
}
