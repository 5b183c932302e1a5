import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { oneWebhook } from './one-webhook.js';

@Injectable()
export class DeleteWebhook extends operation({
  ...oneWebhook,
  summary: 'Delete a webhook',
  audit: true,
  output: z.void(),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteWebhook>, { owner }: Caller) {
    return this.webhooks.delete(id, owner?.id);
  }
}
