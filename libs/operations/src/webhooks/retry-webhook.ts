import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { oneWebhook } from './one-webhook.js';

@Injectable()
export class RetryWebhook extends operation({
  ...oneWebhook,
  summary: 'Try a webhook now, from the first event that was not delivered, even if it was disabled',
  audit: true,
  output: webhookSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof RetryWebhook>, { owner }: Caller) {
    return this.webhooks.retry(id, owner?.id);
  }
}
