import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { webhookWithSecretSchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { oneWebhook } from './one-webhook.js';

@Injectable()
export class RotateWebhookSecret extends operation({
  ...oneWebhook,
  summary: 'Give a webhook a new secret; the old one signs too for a day',
  audit: true,
  output: webhookWithSecretSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof RotateWebhookSecret>, { owner }: Caller) {
    return this.webhooks.rotateSecret(id, owner?.id);
  }
}
