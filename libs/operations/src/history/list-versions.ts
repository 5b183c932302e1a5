import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { cardDiffSchema } from '@app/card';
import { AgentIds, VersionReader } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { BAD_CURSOR, pageOf } from '../paging.js';
import { agentId, limit } from '../parameters.js';

const version = z
  .object({
    revision: z.int().describe('Counts from 1.'),
    hash: z.string().describe("SHA-256 of the card's RFC 8785 form."),
    cardUrl: z.string(),
    seenAt: z.iso.datetime().describe('When this content was first read.'),
    diff: cardDiffSchema.nullable().describe('Against the version before. Null for the oldest that is kept.'),
  })
  .meta({ id: 'CardVersion' });

@Injectable()
export class ListVersions extends operation({
  summary: "List the kept versions of an agent's card, newest first, each with what it changed",
  access: 'read',
  input: z.strictObject({
    id: agentId,
    limit,
    cursor: z
      .string()
      .regex(/^\d{1,9}$/, BAD_CURSOR)
      .transform(Number)
      .optional(),
  }),
  output: pageOf(version),
}) {
  constructor(
    private readonly ids: AgentIds,
    private readonly versions: VersionReader,
  ) {
    super();
  }

  protected async handle({ id, limit, cursor }: InputOf<typeof ListVersions>) {
    const { items, total, hasMore } = await this.versions.page(await this.ids.resolve(id), cursor, limit);
    return {
      items: items.map((item) => ({ ...item, seenAt: item.seenAt.toISOString() })),
      total,
      nextCursor: hasMore ? String(items.at(-1)?.revision) : null,
    };
  }
}
