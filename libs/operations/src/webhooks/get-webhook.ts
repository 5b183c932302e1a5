import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { oneWebhook } from './one-webhook.js';

@Injectable()
export class GetWebhook extends operation({
  ...oneWebhook,
  summary: 'Get one webhook',
  output: webhookSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetWebhook>, { owner }: Caller) {
    return this.webhooks.get(id, owner?.id);
  }
}
