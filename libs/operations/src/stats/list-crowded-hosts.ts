import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { HostLines } from '@app/monitor';
import { type InputOf, operation } from '../operation.js';
import { limit } from '../parameters.js';

const crowdedHost = z
  .object({
    host: z.string().describe('A host, or a URL prefix that the policy file gives a rate of its own.'),
    foreign: z.boolean().describe("Whether this is about other sites' cards that name an endpoint there."),
    intervalSeconds: z.number(),
    effectiveIntervalSeconds: z.int().describe('How long it takes until each of its agents has had a turn.'),
  })
  .meta({
    id: 'CrowdedHost',
    examples: [
      { host: 'gateway.example', foreign: false, intervalSeconds: 900, effectiveIntervalSeconds: 2223 },
    ],
  });

@Injectable()
export class ListCrowdedHosts extends operation({
  summary: 'List the hosts whose request budget cannot meet the check interval, the furthest behind first',
  access: 'admin',
  input: z.strictObject({ limit }),
  example: { limit: 10 },
  output: z.object({ items: z.array(crowdedHost), total: z.int(), nextCursor: z.null() }),
}) {
  constructor(private readonly lines: HostLines) {
    super();
  }

  protected async handle({ limit }: InputOf<typeof ListCrowdedHosts>) {
    return { ...(await this.lines.crowded(limit)), nextCursor: null };
  }
}
