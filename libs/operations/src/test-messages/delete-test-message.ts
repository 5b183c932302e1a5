import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { TestMessages } from '@app/messages';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteTestMessage extends operation({
  summary: "Stop an owner's test message",
  access: 'admin-or-owner',
  audit: true,
  ...byId('test message'),
  output: z.void(),
}) {
  constructor(private readonly messages: TestMessages) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteTestMessage>, { owner }: Caller) {
    return this.messages.delete(id, owner?.id);
  }
}
