import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookWithSecretSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class RotateWebhookSecret extends operation({
  summary: 'Give a webhook a new secret; the old one signs too for a day',
  access: 'webhooks-or-owner',
  audit: true,
  ...byId('webhook'),
  output: webhookWithSecretSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof RotateWebhookSecret>, { owner }: Caller) {
    return this.webhooks.rotateSecret(id, owner?.id);
  }
}
