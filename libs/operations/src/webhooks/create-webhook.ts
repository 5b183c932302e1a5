import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { eventTypeSchema } from '@app/events';
import { Webhooks, webhookWithSecretSchema } from '@app/webhooks';
import { type InputOf, operation } from '../operation.js';
import { host, list } from '../parameters.js';

/** Standard Webhooks' form: 24 to 64 bytes in base64. */
const SECRET = /^whsec_(?:[A-Za-z\d+/]{4}){8,21}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

@Injectable()
export class CreateWebhook extends operation({
  summary: 'Have events from now on posted to a URL',
  access: 'webhooks-or-owner',
  audit: true,
  input: z.strictObject({
    url: z.string().describe('Where to post.'),
    types: list(eventTypeSchema).optional().describe('Only events of these types.'),
    host: host.optional().describe("Only events of this host's agents. For an owner, always their own host."),
    agentId: z.uuid().optional().describe('Only events of this agent.'),
    secret: z
      .string()
      .regex(SECRET, 'Expected whsec_ and then 24 to 64 bytes in base64')
      .optional()
      .describe('A signing secret that the receiver already has. Made for you if left out.'),
    confirmed: z
      .boolean()
      .default(false)
      .describe('Skip the challenge, for a receiver that cannot answer it. Not for owners.'),
  }),
  example: { url: 'https://hooks.example/rollcall', types: ['agent.status', 'agent.removed'] },
  output: webhookWithSecretSchema,
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle(input: InputOf<typeof CreateWebhook>, caller: Caller) {
    const { actor, owner } = caller;
    const host = input.host ?? owner?.host;
    if (host !== undefined) caller.requireOver(host, 'webhooks');
    if (input.confirmed) caller.require('webhooks');
    const keyId = actor.kind === 'key' ? actor.id : undefined;
    return this.webhooks.add({ ...input, host, keyId }, owner?.id);
  }
}
