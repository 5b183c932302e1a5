import { Injectable } from '@nestjs/common';
import { type Caller, Claims, claimSchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class GetClaim extends operation({
  summary: 'Get a claim by its unguessable id',
  access: 'read-or-owner',
  ...byId('claim'),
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
