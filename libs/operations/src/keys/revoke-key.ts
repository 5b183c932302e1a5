import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Keys } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class RevokeKey extends operation({
  summary: 'Revoke a key',
  access: 'admin',
  audit: true,
  ...byId('key'),
  output: z.void(),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle({ id }: InputOf<typeof RevokeKey>) {
    return this.keys.revoke(id);
  }
}
