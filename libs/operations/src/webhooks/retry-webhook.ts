import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class RetryWebhook extends operation({
  summary: 'Try a webhook now, from the first event that was not delivered, even if it was disabled',
  access: 'webhooks-or-owner',
  audit: true,
  ...byId('webhook'),
  output: webhookSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof RetryWebhook>, { owner }: Caller) {
    return this.webhooks.retry(id, owner?.id);
  }
}
