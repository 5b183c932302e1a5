import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Claims, claimSchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { idPaging, pageOf, readPage } from '../paging.js';
import { host } from '../parameters.js';

@Injectable()
export class ListClaims extends operation({
  summary: "List claims. An owner's key shows its own",
  access: 'moderate-or-owner',
  input: z.strictObject({ host: host.optional(), ...idPaging }),
  example: { limit: 20 },
  output: pageOf(claimSchema),
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected handle({ host, ...paging }: InputOf<typeof ListClaims>, caller: Caller) {
    const filter = { ...(host && { host }), ...(caller.owner && { id: caller.owner.id }) };
    return readPage(this.claims, paging, filter);
  }
}
