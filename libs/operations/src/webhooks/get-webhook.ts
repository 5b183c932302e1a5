import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class GetWebhook extends operation({
  summary: 'Get one webhook',
  access: 'webhooks-or-owner',
  ...byId('webhook'),
  output: webhookSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetWebhook>, { owner }: Caller) {
    return this.webhooks.get(id, owner?.id);
  }
}
