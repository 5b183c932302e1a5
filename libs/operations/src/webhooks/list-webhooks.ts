import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { Webhooks, webhookSchema } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListWebhooks extends operation({
  summary: 'List webhooks; for an owner, their own',
  access: 'webhooks-or-owner',
  ...listOf(webhookSchema),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle(paging: InputOf<typeof ListWebhooks>, { owner }: Caller) {
    return readPage(this.webhooks, paging, owner?.id);
  }
}
