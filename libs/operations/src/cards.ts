import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { teamName } from '@app/base';
import { pushedUrl, storedTarget } from '@app/discovery';
import { submissionSchema } from '@app/intake';
import { Moderation, PushedCards } from '@app/registry';
import { type InputOf, operation, type OperationRequest } from './operation.js';
import { wait } from './parameters.js';
import { SubmissionReports } from './submissions.js';

const cardName = {
  team: teamName,
  name: z
    .string()
    .regex(/^[a-z\d][a-z\d._-]{0,99}$/, 'Expected up to 100 small letters, digits and . _ -, such as billing')
    .describe("The card's name within its team. Pushing to it again updates the same agent."),
};
const example = { team: 'payments', name: 'billing' };

/** An outsider is refused alike whether or not the team or the card exists. */
function requireMember(caller: Caller, { team, name }: typeof example): void {
  caller.requireSayOver({ team, cardUrl: pushedUrl(team, name), visibility: 'team' }, 'admin');
}

@Injectable()
export class PushCard extends operation({
  summary: "Push a team's card for an agent that serves none, check it, and list it",
  description: `The body is the card, and the answer is a submission's report. The agent's \`cardUrl\` is \`rollcall://{team}.pushed/{name}\`, so callers take \`call.cardUrl\`. What is no card, or has a relative endpoint, gets 400 \`card-invalid\`, and the earlier card stays.

- An endpoint under the team's prefixes is probed as for a card served there, with the policy's credentials.
- One elsewhere on a host where the team has a prefix is probed without them, and one on any other host only if its address is public.
- One under a prefix that another team hides gets the push refused.

A signature is verified with the operator's trusted keys or, if the first endpoint is the team's, with a key set on its site.`,
  access: 'admin-or-owner',
  audit: true,
  input: z.strictObject({ ...cardName, wait }),
  example: { ...example, wait: 30 },
  output: submissionSchema,
}) {
  constructor(
    private readonly cards: PushedCards,
    private readonly reports: SubmissionReports,
  ) {
    super();
  }

  protected async handle(
    { wait, ...card }: InputOf<typeof PushCard>,
    caller: Caller,
    body: OperationRequest['body'],
  ) {
    requireMember(caller, card);
    await this.cards.put(card, body ? await buffer(body) : Buffer.alloc(0));
    return this.reports.crawl(storedTarget(pushedUrl(card.team, card.name)), 'push', wait, caller);
  }
}

@Injectable()
export class GetPushedCard extends operation({
  summary: 'Get a pushed card, byte for byte as it was last pushed',
  access: 'admin-or-owner',
  input: z.strictObject(cardName),
  example,
  output: z.instanceof(Uint8Array<ArrayBufferLike>),
}) {
  constructor(private readonly cards: PushedCards) {
    super();
  }

  protected handle(card: InputOf<typeof GetPushedCard>, caller: Caller) {
    requireMember(caller, card);
    return this.cards.get(card);
  }
}

@Injectable()
export class DeletePushedCard extends operation({
  summary: 'Delete a pushed card and remove its agent. Pushing it again lists the same agent',
  access: 'admin-or-owner',
  audit: true,
  changesListings: true,
  input: z.strictObject(cardName),
  example,
  output: z.void(),
}) {
  constructor(
    private readonly cards: PushedCards,
    private readonly moderation: Moderation,
  ) {
    super();
  }

  protected async handle(card: InputOf<typeof DeletePushedCard>, caller: Caller) {
    requireMember(caller, card);
    await this.cards.delete(card);
    await this.moderation.withdraw(pushedUrl(card.team, card.name));
  }
}
