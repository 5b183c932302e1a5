import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Teams, teamSchema } from '@app/access';
import { teamName } from '@app/base';
import { parsePrefix } from '@app/config';
import { MAX_TARGET_LENGTH } from '@app/discovery';
import { visibilitySchema } from '@app/registry';
import { type InputOf, operation } from './operation.js';
import { label, pageOf } from './parameters.js';

export const MAX_ITEMS = 200;

const prefix = z
  .string()
  .max(MAX_TARGET_LENGTH)
  .refine(parsePrefix, 'Expected an http or https URL with no query, wildcard or user name')
  .transform((text) => parsePrefix(text)!);

const distinct = (item: z.ZodType<string, string>) =>
  z
    .array(item)
    .max(MAX_ITEMS)
    .default([])
    .transform((items) => [...new Set(items)]);

const byName = { input: z.strictObject({ name: teamName }), example: { name: 'logistics' } };

@Injectable()
export class PutTeam extends operation({
  summary: 'Add a team, or replace the one with this name. No agent is revealed by that',
  description: `Every field is replaced. A prefix matches as in the policy file.

- When \`visibility\` becomes \`team\`, its agents are hidden, except those that were set to \`everyone\` one by one. When it becomes \`everyone\`, only new agents are shown.
- A new prefix takes over the agents whose longest prefix it is, hidden ones included.
- When a prefix goes, or a card moves out from under it, an open agent goes to the team that now has its longest prefix, if any. A hidden one is left to the admins.
- A hidden or rejected agent that redirects to an unlisted card takes that address if it has no team, and otherwise keeps its own.

An outsider who names a URL under a hidden team's prefixes gets 403 \`team-only\`. A crawl that leads there gets the finding \`card-team-only\`, and a card whose endpoint is there is \`unconfirmed\`.`,
  access: 'admin',
  audit: true,
  changesListings: true,
  input: byName.input.extend({
    groups: distinct(label).describe("The identity provider's groups whose people are its members."),
    prefixes: distinct(prefix).describe(
      "An agent belongs to the team with the longest prefix of its card's URL.",
    ),
    visibility: visibilitySchema.default('everyone').describe("Its agents' default."),
  }),
  example: {
    name: 'logistics',
    groups: ['logistics-engineers'],
    prefixes: ['https://agents.example/logistics'],
  },
  output: teamSchema,
}) {
  constructor(private readonly teams: Teams) {
    super();
  }

  protected handle(input: InputOf<typeof PutTeam>) {
    return this.teams.put(input);
  }
}

@Injectable()
export class GetTeam extends operation({
  summary: 'Get one team',
  access: 'admin',
  ...byName,
  output: teamSchema,
}) {
  constructor(private readonly teams: Teams) {
    super();
  }

  protected handle({ name }: InputOf<typeof GetTeam>) {
    return this.teams.get(name);
  }
}

@Injectable()
export class ListTeams extends operation({
  summary: 'List all teams, by name',
  access: 'admin',
  input: z.strictObject({}),
  output: pageOf(teamSchema),
}) {
  constructor(private readonly teams: Teams) {
    super();
  }

  protected async handle() {
    const items = [...(await this.teams.list()).all];
    return { items, total: items.length, nextCursor: null };
  }
}

@Injectable()
export class DeleteTeam extends operation({
  summary: 'Delete a team and revoke its keys. Its agents stay listed, and those that are hidden stay hidden',
  description:
    'Its webhooks, test messages and pushed cards are deleted. Of the pushed agents, the hidden and unapproved ones are erased, and the others removed at their next check.',
  access: 'admin',
  audit: true,
  changesListings: true,
  ...byName,
  output: z.void(),
}) {
  constructor(private readonly teams: Teams) {
    super();
  }

  protected async handle({ name }: InputOf<typeof DeleteTeam>) {
    await this.teams.delete(name);
  }
}
