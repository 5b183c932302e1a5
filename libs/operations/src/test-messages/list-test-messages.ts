import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { TestMessages, testMessageSchema } from '@app/messages';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListTestMessages extends operation({
  summary: 'List test messages and their results; for an owner, their own',
  access: 'admin-or-owner',
  ...listOf(testMessageSchema),
}) {
  constructor(private readonly messages: TestMessages) {
    super();
  }

  protected handle(paging: InputOf<typeof ListTestMessages>, { owner }: Caller) {
    return readPage(this.messages, paging, owner?.id);
  }
}
