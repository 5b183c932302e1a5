import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { TestMessages } from '@app/messages';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class DeleteTestMessage extends operation({
  summary: "Stop an owner's test message",
  access: 'admin-or-owner',
  audit: true,
  input: z.strictObject({ id: z.string().describe("The test message's id.") }),
  example: { id: '019b7e52-6f1c-7a3e-9d41-5c2f8b0a7e13' },
  output: z.void(),
}) {
  constructor(private readonly messages: TestMessages) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteTestMessage>, { owner }: Caller) {
    return this.messages.delete(id, owner?.id);
  }
}
