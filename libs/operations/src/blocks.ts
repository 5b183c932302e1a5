import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Blocks, blockSchema, type Caller } from '@app/access';
import { host } from '@app/base';
import { agentKey } from '@app/discovery';
import { type BlockSubject, Moderation, type Viewer } from '@app/registry';
import { type InputOf, operation } from './operation.js';
import { agentId, byId, label, listOf, readPage } from './parameters.js';

/** A block that could match nothing would look like protection and give none. */
const hostName = z
  .string()
  .max(253)
  .refine(
    (text) => !/[/\\?#*]/.test(text),
    'Expected a name without a scheme, path or wildcard, such as example.com',
  )
  .pipe(host)
  .refine((name) => /^([\w-]+(\.[\w-]+)*|\[.*\])$/.test(name), 'Expected a name such as example.com');

@Injectable()
export class CreateBlock extends operation({
  summary: 'Block a host, a domain or an agent: it is removed, never listed again, and sent no request',
  description:
    "Give one of `host`, `domain` and `agentId`. Its agents are removed, with their events, before the reply. Another host's agent whose endpoint is blocked becomes `unconfirmed`. Blocking an alias blocks its own former URL.",
  access: 'moderate',
  audit: true,
  changesListings: true,
  input: z
    .strictObject({
      host: hostName.optional().describe('One host, on every port.'),
      domain: hostName.optional().describe('A name and every name under it.'),
      agentId: agentId.optional(),
      reason: label.optional().describe('A note for moderators.'),
    })
    .refine(
      ({ host, domain, agentId }) =>
        [host, domain, agentId].filter((given) => given !== undefined).length === 1,
      'Give one of `host`, `domain` and `agentId`',
    ),
  example: { domain: 'spam.example', reason: 'Keyword stuffing' },
  output: blockSchema,
}) {
  constructor(
    private readonly blocks: Blocks,
    private readonly moderation: Moderation,
  ) {
    super();
  }

  protected async handle(input: InputOf<typeof CreateBlock>, { viewer }: Caller) {
    return this.blocks.add(await this.subjectOf(input, viewer), input.reason ?? null);
  }

  private async subjectOf(
    { host, domain, agentId = '' }: InputOf<typeof CreateBlock>,
    viewer: Viewer,
  ): Promise<BlockSubject> {
    if (host !== undefined) return { kind: 'host', value: host };
    if (domain !== undefined) return { kind: 'domain', value: domain };
    return { kind: 'agent', value: agentKey((await this.moderation.locate(agentId, viewer)).cardUrl) };
  }
}

@Injectable()
export class GetBlock extends operation({
  summary: 'Get one block',
  access: 'moderate',
  ...byId('block'),
  output: blockSchema,
}) {
  constructor(private readonly blocks: Blocks) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetBlock>, { viewer }: Caller) {
    return this.blocks.get(id, viewer);
  }
}

@Injectable()
export class ListBlocks extends operation({
  summary: 'List the blocks',
  access: 'moderate',
  ...listOf(blockSchema),
}) {
  constructor(private readonly blocks: Blocks) {
    super();
  }

  protected handle(paging: InputOf<typeof ListBlocks>, { viewer }: Caller) {
    return readPage(this.blocks, paging, viewer);
  }
}

@Injectable()
export class DeleteBlock extends operation({
  summary: 'Lift a block. The agents that it removed are listed and checked again',
  access: 'moderate',
  audit: true,
  changesListings: true,
  ...byId('block'),
  output: z.void(),
}) {
  constructor(private readonly blocks: Blocks) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteBlock>, { viewer }: Caller) {
    await this.blocks.lift(id, viewer);
  }
}
