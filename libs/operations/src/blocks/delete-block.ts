import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Blocks } from '@app/access';
import { IndexFollower } from '@app/search';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteBlock extends operation({
  summary: 'Lift a block. The agents that it removed are listed and checked again',
  access: 'moderate',
  audit: true,
  ...byId('block'),
  output: z.void(),
}) {
  constructor(
    private readonly blocks: Blocks,
    private readonly follower: IndexFollower,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteBlock>) {
    await this.blocks.lift(id);
    await this.follower.caughtUp();
  }
}
