import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteWebhook extends operation({
  summary: 'Delete a webhook',
  access: 'webhooks-or-owner',
  audit: true,
  ...byId('webhook'),
  output: z.void(),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteWebhook>, { owner }: Caller) {
    return this.webhooks.delete(id, owner?.id);
  }
}
