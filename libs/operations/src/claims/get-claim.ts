import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Claims, claimSchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class GetClaim extends operation({
  summary: 'Get a claim by its unguessable id',
  access: 'read-or-owner',
  input: z.strictObject({ id: z.string().describe("The claim's id.") }),
  example: { id: '6f1c0a9e-3b57-4d0e-8a42-91c7d5e2b038' },
  output: claimSchema,
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected async handle({ id }: InputOf<typeof GetClaim>, caller: Caller) {
    const claim = await this.claims.get(id);
    caller.requireOver(claim.host, 'read');
    return claim;
  }
}
