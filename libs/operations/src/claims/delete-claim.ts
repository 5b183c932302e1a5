import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Claims } from '@app/access';
import { IndexFollower } from '@app/search';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteClaim extends operation({
  summary: 'End a claim, and with it its key and all that its owner set up',
  access: 'moderate-or-owner',
  audit: true,
  ...byId('claim'),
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
