import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Blocks } from '@app/access';
import { IndexFollower } from '@app/search';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class DeleteBlock extends operation({
  summary: 'Lift a block. The agents that it removed are listed and checked again',
  access: 'moderate',
  audit: true,
  input: z.strictObject({ id: z.string().describe("The block's id.") }),
  example: { id: '019b7e52-1c00-7a3e-9d41-5f0c2b8e6a17' },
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
