import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { storable } from '@app/card';
import { Moderation } from '@app/registry';
import {
  MAX_NEED_CHARS,
  MAX_NEEDS_OF_AN_AGENT,
  NeedFollower,
  needSchema,
  TaughtNeeds,
  UnmetNeeds,
  unmetNeedSchema,
} from '@app/search';
import { agentToAnnotate } from './agents.js';
import { type InputOf, operation } from './operation.js';
import { byId, idPaging, limit, pageOf, readPage } from './parameters.js';

const AGENT = byId('agent').example;

const text = z
  .string()
  .trim()
  .max(MAX_NEED_CHARS)
  .regex(/[\p{L}\p{N}]/u, 'Expected some words')
  .refine((given) => given === storable(given), 'Expected well-formed text without NUL characters')
  .describe('The need, as a caller would put it.');

@Injectable()
export class TeachNeed extends operation({
  summary: 'Teach search that a need should find this agent',
  description:
    "For a moderator or the agent's team, and not for an owner. A need outlasts changes to the card and to the model. Teaching it takes it off the list of unmet needs.",
  access: 'moderate-or-owner',
  audit: true,
  ...byId('agent', { text }),
  example: { ...AGENT, text: 'My delivery never came' },
  output: needSchema,
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly needs: TaughtNeeds,
    private readonly follower: NeedFollower,
    private readonly unmet: UnmetNeeds,
  ) {
    super();
  }

  protected async handle({ id, text }: InputOf<typeof TeachNeed>, caller: Caller) {
    const agent = await agentToAnnotate(this.moderation, id, caller);
    const need = await this.needs.teach(agent.id, text);
    await this.follower.caughtUp(agent.id);
    await this.unmet.forget(text);
    return need;
  }
}

@Injectable()
export class ListNeeds extends operation({
  summary: 'List the needs that search has been taught for this agent',
  access: 'moderate-or-owner',
  ...byId('agent', { ...idPaging, limit: limit.default(MAX_NEEDS_OF_AN_AGENT) }),
  output: pageOf(needSchema),
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly needs: TaughtNeeds,
  ) {
    super();
  }

  protected async handle({ id, ...paging }: InputOf<typeof ListNeeds>, caller: Caller) {
    const agent = await agentToAnnotate(this.moderation, id, caller);
    return readPage(this.needs, paging, agent.id);
  }
}

@Injectable()
export class ForgetNeed extends operation({
  summary: "Have search forget one of this agent's needs",
  access: 'moderate-or-owner',
  audit: true,
  ...byId('agent', { needId: z.string().describe("The need's id.") }),
  example: { ...AGENT, needId: '019b7e52-6f1c-7a3e-9d41-5c2f8b0a7e13' },
  output: z.void(),
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly needs: TaughtNeeds,
    private readonly follower: NeedFollower,
  ) {
    super();
  }

  protected async handle({ id, needId }: InputOf<typeof ForgetNeed>, caller: Caller) {
    const agent = await agentToAnnotate(this.moderation, id, caller);
    await this.needs.forget(agent.id, needId);
    await this.follower.caughtUp(agent.id);
  }
}

@Injectable()
export class ForgetAllNeeds extends operation({
  summary: "Have search forget all of this agent's needs",
  access: 'moderate-or-owner',
  audit: true,
  ...byId('agent'),
  output: z.void(),
}) {
  constructor(
    private readonly moderation: Moderation,
    private readonly needs: TaughtNeeds,
    private readonly follower: NeedFollower,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof ForgetAllNeeds>, caller: Caller) {
    const agent = await agentToAnnotate(this.moderation, id, caller);
    await this.needs.forgetAll(agent.id);
    await this.follower.caughtUp(agent.id);
  }
}

@Injectable()
export class ListUnmetNeeds extends operation({
  summary: 'List the needs that found no good fit, the commonest first, if the operator has them kept',
  description:
    'Searches on every interface count, and so does `/v1/resolve`. Later pages, `typing`, and searches within a skill, tag or host do not.',
  access: 'admin',
  input: z.strictObject({ limit }),
  example: { limit: 10 },
  output: z.object({ items: z.array(unmetNeedSchema), total: z.int(), nextCursor: z.null() }),
}) {
  constructor(private readonly unmet: UnmetNeeds) {
    super();
  }

  protected async handle({ limit }: InputOf<typeof ListUnmetNeeds>) {
    return { ...(await this.unmet.commonest(limit)), nextCursor: null };
  }
}
