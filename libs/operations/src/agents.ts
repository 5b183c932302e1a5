import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { domains, host, labelsSchema, Problem, reviews, statuses, teamNames, wantedLabels } from '@app/base';
import { abridge, storable } from '@app/card';
import { PauseList } from '@app/egress';
import { ReportReader } from '@app/intake';
import {
  type Agent,
  agentNotFound,
  AgentReader,
  agentSchema,
  HiddenPlaces,
  Moderation,
  renderAgent,
  seenFrom,
  successorInvalid,
  viewerOf,
  visibilitySchema,
} from '@app/registry';
import { type InputOf, operation } from './operation.js';
import { agentId, byId, idPaging, pageOf, readPage, rendering, time } from './parameters.js';

export const MAX_ITEM_CHARS = 32_000;

/** An agent as a list or a report shows it to this caller. */
export function asListItem<Shown extends Omit<Agent, 'id'>>(agent: Shown, caller: Caller): Shown {
  return seenFrom(caller.registryUrl, abridge(agent, MAX_ITEM_CHARS).value);
}

@Injectable()
export class GetAgent extends operation({
  summary: 'Get one agent, with its skills, health and findings',
  description: 'An alias gives the agent that it merged into. A removed agent gets 404 `agent-removed`.',
  access: 'read',
  ...byId('agent'),
  output: agentSchema,
}) {
  constructor(
    private readonly agents: AgentReader,
    private readonly pauses: PauseList,
    private readonly hidden: HiddenPlaces,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof GetAgent>, caller: Caller) {
    const agent = seenFrom(caller.registryUrl, await this.agents.get(id, caller.viewer));
    const pause = await this.pauses.ofAgent(agent.cardUrl, agent.interfaces);
    const isShown = pause && !(await this.hidden.from(caller.viewer)).isOffLimits(pause.url);
    return isShown ? { ...agent, pause } : agent;
  }
}

@Injectable()
export class GetCard extends operation({
  summary: "Get an agent's card, byte for byte as it was published",
  description: `Many published cards are not strictly valid, and some SDKs refuse those. With \`as\`:

- A working agent's card has only the requests that worked. \`as\` changes the card's shape, not the version that they speak. A2A 0.2 is written as 0.3, which is the same on the wire.
- A missing description becomes the name, missing tags the skill's id, missing modes \`text/plain\` and a missing version \`unspecified\`. A card without skills gets one named after the agent.
- A security scheme that lacks what a client needs is left out, and so are the requirements of single skills.`,
  access: 'read',
  input: z.strictObject({
    id: agentId,
    as: rendering
      .optional()
      .describe('Give a strictly valid, unsigned rendering in this A2A version instead.'),
  }),
  output: z.instanceof(Uint8Array<ArrayBufferLike>),
}) {
  constructor(private readonly agents: AgentReader) {
    super();
  }

  protected async handle({ id, as }: InputOf<typeof GetCard>, { viewer }: Caller) {
    const listedId = await this.agents.resolveId(id, viewer);
    const published = (await this.agents.cards([listedId], viewer)).get(listedId);
    if (!published) throw agentNotFound();
    if (as === undefined) return published;
    return Buffer.from(JSON.stringify(renderAgent(await this.agents.get(listedId, viewer), published, as)));
  }
}

const text = z.string().trim().min(1).max(2048).transform(storable);

@Injectable()
export class ListAgents extends operation({
  summary: 'List agents in every status, in the order in which they were first listed',
  access: 'read',
  input: z.strictObject({
    host: host.optional(),
    anyDomain: domains.optional(),
    status: statuses.optional(),
    review: reviews.optional(),
    team: teamNames.optional().describe('Teams, of which one must look after the agent.'),
    label: wantedLabels.optional().describe('Labels, such as `env:prod`, that the agent must all have.'),
    provider: text.optional().describe('The organisation that the card names as its provider, in any case.'),
    name: text.optional().describe("Part of the first 200 characters of the agent's name, in any case."),
    identifier: text.optional().describe("The identifier under which its publisher's manifest lists it."),
    listedAfter: time.optional().describe('Only agents first listed after this time.'),
    changedAfter: time.optional().describe('Only agents whose card changed or moved after this time.'),
    ...idPaging,
  }),
  example: { status: ['live'], limit: 5 },
  output: pageOf(agentSchema),
}) {
  constructor(private readonly agents: AgentReader) {
    super();
  }

  protected async handle({ status, limit, cursor, ...fields }: InputOf<typeof ListAgents>, caller: Caller) {
    const filter = { ...fields, statuses: status, viewer: caller.viewer };
    const matching = {
      page: (afterId: string | undefined, most: number) =>
        this.agents.cutPage(filter, afterId, most, (agent) => asListItem(agent, caller)),
      count: () => this.agents.count(filter),
    };
    return readPage(matching, { limit, cursor });
  }
}

/** Finds an agent, listed or removed, and refuses a caller who has no say over it. */
export async function agentToModerate(moderation: Moderation, id: string, caller: Caller) {
  const agent = await moderation.locate(id, caller.viewer);
  caller.requireSayOver(agent, 'moderate');
  return agent;
}

/** The same, for what only the organisation may say of an agent. Anyone with a host can be its owner, so owners are refused. */
export async function agentToAnnotate(moderation: Moderation, id: string, caller: Caller) {
  const agent = await agentToModerate(moderation, id, caller);
  if (caller.owner) caller.require('moderate');
  return agent;
}

@Injectable()
export class UpdateAgent extends operation({
  summary: 'Label, hide or deprecate an agent. A field that is left out stays as it is',
  description:
    "An owner may only deprecate. A label's name has up to 63 small letters and digits, with `. _ / -` between them; its value has up to 63 letters, digits and `. _ / @ + -`, and its case counts. The successor must be listed, approved, and visible to all who see the agent; if it is hidden later, `replacedBy` becomes null. An agent whose card moves into a team loses its labels, deprecation and taught needs, since anyone can redirect there.",
  access: 'moderate-or-owner',
  audit: true,
  changesListings: true,
  input: z
    .strictObject({
      id: agentId,
      labels: labelsSchema
        .optional()
        .describe('Replaces all its labels, but for those that it has from a source.'),
      visibility: visibilitySchema.optional(),
      deprecated: z.boolean().optional(),
      replacedBy: z.string().nullable().optional().describe("Its successor's id, which also deprecates it."),
    })
    .refine(
      ({ deprecated, replacedBy }) => deprecated !== false || !replacedBy,
      'Only a deprecated agent has `replacedBy`',
    ),
  example: { labels: { env: 'prod' } },
  output: agentSchema,
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly agents: AgentReader,
  ) {
    super();
  }

  protected async handle({ id, ...patch }: InputOf<typeof UpdateAgent>, caller: Caller) {
    const find = (patch.labels ?? patch.visibility) ? agentToAnnotate : agentToModerate;
    const agent = await find(this.moderation, id, caller);
    const replacedBy =
      typeof patch.replacedBy === 'string'
        ? await this.successor(patch.replacedBy, caller)
        : patch.replacedBy;
    await this.moderation.annotate(agent.id, { ...patch, replacedBy });
    // A moderator may just have hidden it from themselves.
    const viewer = [...caller.viewer, ...viewerOf({ teams: agent.team ? [agent.team] : [] })];
    return seenFrom(caller.registryUrl, await this.agents.get(agent.id, viewer));
  }

  private successor(id: string, { viewer }: Caller): Promise<string> {
    return this.agents.resolveId(id, viewer).catch((error: unknown) => {
      throw error instanceof Problem
        ? successorInvalid('No listed agent has the id in `replacedBy`.')
        : error;
    });
  }
}

@Injectable()
export class DeleteAgent extends operation({
  summary: 'Remove an agent, so that no later crawl lists it again',
  description:
    "Nor is the same card listed at another URL of that host. An agent that is out for another reason can be removed too, so that it stays out. No moderating route follows an alias, which may point to anyone's agent.",
  access: 'moderate-or-owner',
  audit: true,
  changesListings: true,
  ...byId('agent'),
  output: z.void(),
}) {
  constructor(private readonly moderation: Moderation) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteAgent>, caller: Caller) {
    const agent = await agentToModerate(this.moderation, id, caller);
    await this.moderation.remove(agent.id, caller.has('moderate') ? 'deleted' : 'deleted-by-owner');
  }
}

@Injectable()
export class PurgeVersions extends operation({
  summary: "Erase every version of an agent's card but the current one",
  description: 'Reports that show the card are erased too. Correct the card and refresh it first.',
  access: 'moderate-or-owner',
  audit: true,
  ...byId('agent'),
  output: z
    .object({ purged: z.int().describe('How many versions were erased.') })
    .meta({ id: 'Purge', examples: [{ purged: 3 }] }),
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly reports: ReportReader,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof PurgeVersions>, caller: Caller) {
    const agent = await agentToModerate(this.moderation, id, caller);
    await this.reports.forget(agent);
    return { purged: await this.moderation.purgeVersions(agent.id) };
  }
}

/** The removals that a caller who has a say over an agent may undo. */
export const undoableBy = (caller: Caller) =>
  caller.has('moderate') ? (['deleted-by-owner', 'deleted'] as const) : (['deleted-by-owner'] as const);

@Injectable()
export class RestoreAgent extends operation({
  summary:
    'List a removed agent again, and check it at once. An owner or a team cannot undo what the operator did',
  access: 'moderate-or-owner',
  audit: true,
  changesListings: true,
  ...byId('agent'),
  output: agentSchema,
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly agents: AgentReader,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof RestoreAgent>, caller: Caller) {
    const agent = await agentToModerate(this.moderation, id, caller);
    await this.moderation.restore(agent.id, undoableBy(caller));
    return seenFrom(caller.registryUrl, await this.agents.get(agent.id, caller.viewer));
  }
}
