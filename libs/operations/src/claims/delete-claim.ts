import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Claims } from '@app/access';
import { IndexFollower } from '@app/search';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class DeleteClaim extends operation({
  summary: 'End a claim, and with it its key and all that its owner set up',
  access: 'moderate-or-owner',
  audit: true,
  input: z.strictObject({ id: z.string().describe("The claim's id.") }),
  example: { id: '6f1c0a9e-3b57-4d0e-8a42-91c7d5e2b038' },
  output: z.void(),
}) {
  constructor(
    private readonly claims: Claims,
    private readonly follower: IndexFollower,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteClaim>, caller: Caller) {
    caller.requireOver((await this.claims.get(id)).host, 'moderate');
    await this.claims.end(id);
    await this.follower.caughtUp();
  }
}
