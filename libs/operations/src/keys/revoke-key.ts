import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Keys } from '@app/access';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class RevokeKey extends operation({
  summary: 'Revoke a key',
  access: 'admin',
  audit: true,
  input: z.strictObject({ id: z.string().describe("The key's id.") }),
  example: { id: '019b7e52-1c00-7a3e-9d41-5f0c2b8e6a17' },
  output: z.void(),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle({ id }: InputOf<typeof RevokeKey>) {
    return this.keys.revoke(id);
  }
}
