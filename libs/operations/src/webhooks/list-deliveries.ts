import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { deliverySchema, Webhooks } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { pageOf } from '../paging.js';
import { byId } from '../parameters.js';

@Injectable()
export class ListDeliveries extends operation({
  summary: "List a webhook's last hundred attempts, newest first",
  access: 'webhooks-or-owner',
  ...byId('webhook'),
  output: pageOf(deliverySchema),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected async handle({ id }: InputOf<typeof ListDeliveries>, { owner }: Caller) {
    const items = await this.webhooks.deliveries(id, owner?.id);
    return { items, total: items.length, nextCursor: null };
  }
}
