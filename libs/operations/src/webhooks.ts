import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Teams } from '@app/access';
import { host, list, Problem, teamName, wantedLabels } from '@app/base';
import { AgentReader, eventTypeSchema, viewerOf } from '@app/registry';
import {
  deliverySchema,
  webhookFormatSchema,
  Webhooks,
  webhookSchema,
  WebhookTests,
  webhookWithSecretSchema,
} from '@app/webhooks';
import { type InputOf, ownerFilterOf, operation } from './operation.js';
import { byId, idPaging, listOf, pageOf, readPage } from './parameters.js';

/** Standard Webhooks' form: 24 to 64 bytes in base64. */
const SECRET = /^whsec_(?:[A-Za-z\d+/]{4}){8,21}(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

@Injectable()
export class CreateWebhook extends operation({
  summary: 'Have events from now on posted to a URL',
  description: `\`team\` and \`label\` go by the agent as it is at delivery. Of one that is hidden by then, only \`agent.removed\` is sent: by the team that it had, and whatever its labels. A webhook gets the events that its maker could see when it was added, and the crawler's address rules and host budget apply to it. Inside allowed networks, an owner's reaches only https URLs on their own site, unless the owned host is itself an inside address or name.

With \`slack\`, a line tells only the last of an agent's changes of status, and links to \`ROLLCALL_PUBLIC_URL\` or else the address at which the webhook was added. \`Retry-After\` counts as no failure. An owner's receiver that does not answer as a chat does gets no second message.`,
  access: 'webhooks-or-owner',
  audit: true,
  input: z.strictObject({
    url: z.string().describe('Where to post.'),
    format: webhookFormatSchema
      .optional()
      .describe(
        '`slack` posts a line of text, with no challenge. The default is `standard`, but for a URL at hooks.slack.com.',
      ),
    types: list(eventTypeSchema).optional().describe('Only events of these types.'),
    host: host.optional().describe("Only events of this host's agents. For an owner, always their own host."),
    agentId: z.uuid().optional().describe('Only events of this agent.'),
    team: teamName
      .optional()
      .describe("Only events of this team's agents. For a member, always one of their teams."),
    label: wantedLabels
      .optional()
      .describe('Only events of agents that have all these labels, such as env:prod.'),
    secret: z
      .string()
      .regex(SECRET, 'Expected whsec_ and then 24 to 64 bytes in base64')
      .optional()
      .describe('A signing secret that the receiver already has. Made for you if left out.'),
    confirmed: z
      .boolean()
      .default(false)
      .describe('Skip the challenge, for a receiver that cannot answer it. Not for owners or members.'),
  }),
  example: { url: 'https://hooks.example/rollcall', types: ['agent.status', 'agent.removed'] },
  output: webhookWithSecretSchema,
}) {
  constructor(
    private readonly webhooks: Webhooks,
    private readonly agents: AgentReader,
    private readonly teams: Teams,
  ) {
    super();
  }

  protected async handle(input: InputOf<typeof CreateWebhook>, caller: Caller) {
    const { actor, owner } = caller;
    const host = input.host ?? owner?.host;
    if (owner && host !== undefined) caller.requireOver(host, 'webhooks');
    if (input.confirmed) caller.require('webhooks');
    const owners = ownerFilterOf(caller, 'webhooks');
    const agent =
      input.agentId === undefined || caller.has('webhooks')
        ? undefined
        : await this.agents.get(input.agentId, caller.viewer);
    if (agent) caller.requireSayOver(agent);
    const team = owners.teams ? teamOfMember(input.team ?? agent?.team, caller) : input.team;
    if (team !== undefined) {
      if (!caller.actsFor.includes(team)) caller.require('webhooks');
      await this.teams.get(team);
    }
    const keyId = actor.kind === 'key' ? actor.id : undefined;
    // A member's is the team's, and outlasts its maker's membership.
    const teams = team !== undefined && caller.actsFor.includes(team) ? [team] : undefined;
    const viewer = teams ? viewerOf({ teams }) : caller.viewer;
    const person = actor.kind === 'person' && !teams ? { id: actor.id, groups: caller.groups } : undefined;
    const { registryUrl } = caller;
    return this.webhooks.add(
      { ...input, host, team, keyId, person, viewer, registryUrl },
      owners.teams ? { teams } : owners,
    );
  }
}

/** A member's webhook follows one team's agents. */
function teamOfMember(named: string | null | undefined, { actsFor }: Caller): string {
  const chosen = named ?? (actsFor.length === 1 ? actsFor[0] : undefined);
  if (chosen) return chosen;
  throw new Problem({
    status: 400,
    code: 'input-invalid',
    detail: 'You are in several teams, and a webhook follows the agents of one.',
    fix: `Give \`team\`: one of ${actsFor.join(', ')}.`,
  });
}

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

  protected handle({ id }: InputOf<typeof GetWebhook>, caller: Caller) {
    return this.webhooks.get(id, ownerFilterOf(caller, 'webhooks'));
  }
}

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

  protected async handle({ id }: InputOf<typeof ListDeliveries>, caller: Caller) {
    const items = await this.webhooks.deliveries(id, ownerFilterOf(caller, 'webhooks'));
    return { items, total: items.length, nextCursor: null };
  }
}

@Injectable()
export class ListWebhooks extends operation({
  summary: 'List webhooks; for an owner or a member, their own',
  access: 'webhooks-or-owner',
  ...listOf(webhookSchema),
  input: z.strictObject({
    ...idPaging,
    only: z.enum(['faulty']).optional().describe('Those that are disabled, or whose last attempt failed.'),
  }),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ only, ...paging }: InputOf<typeof ListWebhooks>, caller: Caller) {
    return readPage(this.webhooks, paging, ownerFilterOf(caller, 'webhooks'), only);
  }
}

@Injectable()
export class DeleteWebhook extends operation({
  summary: 'Delete a webhook',
  access: 'webhooks-or-owner',
  audit: true,
  ...byId('webhook'),
  output: z.void(),
}) {
  constructor(private readonly webhooks: Webhooks) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteWebhook>, caller: Caller) {
    return this.webhooks.delete(id, ownerFilterOf(caller, 'webhooks'));
  }
}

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

  protected handle({ id }: InputOf<typeof RetryWebhook>, caller: Caller) {
    return this.webhooks.retry(id, ownerFilterOf(caller, 'webhooks'));
  }
}

@Injectable()
export class TestWebhook extends operation({
  summary: 'Send a test message now, or the challenge if that is unanswered, and tell what the receiver said',
  access: 'webhooks-or-owner',
  audit: true,
  ...byId('webhook'),
  output: deliverySchema,
}) {
  constructor(
    private readonly webhooks: Webhooks,
    private readonly tests: WebhookTests,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof TestWebhook>, caller: Caller) {
    await this.webhooks.get(id, ownerFilterOf(caller, 'webhooks'));
    return this.tests.run(id);
  }
}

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

  protected handle({ id }: InputOf<typeof RotateWebhookSecret>, caller: Caller) {
    return this.webhooks.rotateSecret(id, ownerFilterOf(caller, 'webhooks'));
  }
}
