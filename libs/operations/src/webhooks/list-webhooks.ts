import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { Webhooks, webhookSchema } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListWebhooks extends operation({
  summary: 'List webhooks; for an owner, their own',
  access: 'webhooks-or-owner',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(webhookSchema),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle(paging: InputOf<typeof ListWebhooks>, { owner }: Caller) {
    const read = (afterId: string | undefined, limit: number) =>
      this.webhooks.page(afterId, limit, owner?.id);
    return readPage(paging, read, this.webhooks.count(owner?.id));
  }
}
