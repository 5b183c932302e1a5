import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { actorSchema, type Caller, Keys, keySchema, newKeySchema, SCOPES } from '@app/access';
import { list, teamName } from '@app/base';
import { type InputOf, operation } from './operation.js';
import { byId, label, listOf, readPage, time } from './parameters.js';

@Injectable()
export class GetCaller extends operation({
  summary: 'Say whom the key or session stands for, and which teams they are in',
  access: 'read',
  input: z.strictObject({}),
  output: z
    .object({ actor: actorSchema, teams: z.array(z.string()) })
    .meta({ id: 'Caller', examples: [{ actor: { kind: 'admin' }, teams: [] }] }),
}) {
  protected handle(_input: object, { actor, teams }: Caller) {
    return { actor, teams: [...teams] };
  }
}

@Injectable()
export class CreateKey extends operation({
  summary: 'Issue a key, which is shown only this once',
  description:
    '`read` is for search, agents, events and reports; `submit` for submissions, validations, refreshes and claims; `imports` for imports and sources; `webhooks` for webhooks on any host; `moderate` for review, labels, removals, blocks and ending claims; `admin` for everything.',
  access: 'admin',
  audit: true,
  input: z.strictObject({
    name: label.describe('Who or what the key is for. The audit log shows it.'),
    scopes: list(z.enum(SCOPES))
      .default(['read', 'submit'])
      .describe('What the key may do, besides what anyone may.'),
    team: teamName
      .optional()
      .describe('The team that it acts as a member of. With no scope but `read`, it changes nothing.'),
    expiresAt: time.refine((at) => at.getTime() > Date.now(), 'Expected a time in the future').optional(),
  }),
  example: { name: 'nightly import', scopes: ['imports'] },
  output: newKeySchema,
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle({ name, scopes, team, expiresAt }: InputOf<typeof CreateKey>) {
    return this.keys.issue({
      name,
      scopes: [...new Set(scopes)],
      team: team ?? null,
      expiresAt: expiresAt ?? null,
    });
  }
}

@Injectable()
export class GetKey extends operation({
  summary: 'Get what is known of one key, which is never the key itself',
  access: 'admin',
  ...byId('key'),
  output: keySchema,
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetKey>) {
    return this.keys.get(id);
  }
}

@Injectable()
export class ListKeys extends operation({
  summary: 'List the keys that were issued, revoked ones included',
  access: 'admin',
  ...listOf(keySchema),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle(paging: InputOf<typeof ListKeys>) {
    return readPage(this.keys, paging);
  }
}

@Injectable()
export class RevokeKey extends operation({
  summary: 'Revoke a key',
  access: 'admin',
  audit: true,
  ...byId('key'),
  output: z.void(),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle({ id }: InputOf<typeof RevokeKey>) {
    return this.keys.revoke(id);
  }
}
