import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { TestMessages, testMessageSchema } from '@app/messages';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListTestMessages extends operation({
  summary: 'List test messages and their results; for an owner, their own',
  access: 'admin-or-owner',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(testMessageSchema),
}) {
  constructor(private readonly messages: TestMessages) {
    super();
  }

  protected handle(paging: InputOf<typeof ListTestMessages>, { owner }: Caller) {
    const read = (afterId: string | undefined, limit: number) =>
      this.messages.page(owner?.id, afterId, limit);
    return readPage(paging, read, this.messages.count(owner?.id));
  }
}
