import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Teams } from '@app/access';
import { Problem } from '@app/base';
import { MAX_TEST_MESSAGE_LENGTH } from '@app/config';
import { vetUrl } from '@app/egress';
import { addresseeOf, TestMessages, testMessageSchema } from '@app/monitor';
import { isProbed } from '@app/probe';
import { AgentReader, HiddenPlaces, Moderation } from '@app/registry';
import { type InputOf, ownerFilterOf, operation, requireOwner } from './operation.js';
import { agentId, byId, idPaging, listOf, readPage } from './parameters.js';

@Injectable()
export class SetTestMessage extends operation({
  summary: "Have a message sent daily to an endpoint on your host or under your team's prefixes",
  description: `It runs the agent. One is sent for each URL and tenant, however many cards name it: by the agent's \`call\`, or as a stream if the plain send is refused. robots.txt has no say, and only the redirects that the probe saw on the same host and port are followed. A message from the agent, or a task in any state, counts as a reply.

It is deleted when you lose your say, or when the card moves, is removed or stops naming the endpoint. Inside allowed networks, an owner's message goes to a host name only over https, since whoever owns a name can point it at another's address.`,
  access: 'admin-or-owner',
  audit: true,
  input: z.strictObject({
    agentId,
    text: z
      .string()
      .trim()
      .min(1)
      .max(MAX_TEST_MESSAGE_LENGTH)
      .refine((text) => !text.includes('\0'), 'Expected text without NUL characters'),
    url: z.string().optional().describe("Which of the agent's interfaces. Default: the first that is yours."),
    tenant: z.string().optional().describe('Which of them, where several share a URL.'),
  }),
  example: { agentId: '019b7e52-6f1c-7a3e-9d41-5c2f8b0a7e13', text: 'Where is parcel 1?' },
  output: testMessageSchema,
}) {
  constructor(
    private readonly agents: AgentReader,
    private readonly messages: TestMessages,
    private readonly teams: Teams,
    private readonly hidden: HiddenPlaces,
  ) {
    super();
  }

  protected async handle({ agentId: id, text, url, tenant }: InputOf<typeof SetTestMessage>, caller: Caller) {
    const claimId = caller.actsFor.length > 0 ? null : requireOwner(caller).id;
    const agent = await this.agents.get(id, caller.viewer);
    const { cardUrl, team } = agent;
    if (team !== null || claimId === null) caller.requireSayOver(agent);
    const candidates = agent.interfaces
      .filter(isProbed)
      .filter((own) => url === undefined || addresseeOf(own).url === addresseeOf({ ...own, url }).url)
      .map(addresseeOf)
      .filter((own) => vetUrl(own.url).ok && !own.tenant.includes('\0'))
      .filter((own) => tenant === undefined || own.tenant === tenant);
    const teams = await this.teams.list();
    const endpointAt = (own: { url: string }) =>
      ({ cardUrl: own.url, team: teams.ownerOf(own.url)?.name ?? null, visibility: 'everyone' }) as const;
    const chosen = candidates.find((own) => caller.looksAfter(endpointAt(own))) ?? candidates[0];
    if (!chosen) {
      throw new Problem({
        status: 422,
        code: 'interface-not-found',
        detail: 'The agent has no interface with this URL and tenant whose binding is probed.',
        fix: "Take both from the agent's `interfaces`.",
      });
    }
    (await this.hidden.from(caller.viewer)).requireAllowed(chosen.url);
    // It is the endpoint that does the work, so serving the card gives no say.
    if (team !== null && endpointAt(chosen).team !== team) {
      throw new Problem({
        status: 403,
        code: 'endpoint-not-owned',
        detail: `The endpoint is not under the prefixes of the team ${team}.`,
        fix: "Ask this registry's operator to give the team a prefix that covers it.",
      });
    }
    caller.requireSayOver(endpointAt(chosen));
    return this.messages.set({ ...chosen, text, cardUrl, claimId, team });
  }
}

@Injectable()
export class ListTestMessages extends operation({
  summary: 'List test messages and their results; for an owner or a member, their own',
  access: 'admin-or-owner',
  ...listOf(testMessageSchema),
  input: z.strictObject({
    agentId: agentId.optional().describe('Only those that were set for this agent.'),
    ...idPaging,
  }),
}) {
  constructor(
    private readonly messages: TestMessages,
    private readonly moderation: Moderation,
  ) {
    super();
  }

  protected async handle({ agentId: id, ...paging }: InputOf<typeof ListTestMessages>, caller: Caller) {
    const agent = id === undefined ? undefined : await this.moderation.locate(id, caller.viewer);
    return readPage(this.messages, paging, { ...ownerFilterOf(caller, 'admin'), cardUrl: agent?.cardUrl });
  }
}

@Injectable()
export class DeleteTestMessage extends operation({
  summary: "Stop an owner's or a team's test message",
  access: 'admin-or-owner',
  audit: true,
  ...byId('test message'),
  output: z.void(),
}) {
  constructor(private readonly messages: TestMessages) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteTestMessage>, caller: Caller) {
    return this.messages.delete(id, ownerFilterOf(caller, 'admin'));
  }
}
