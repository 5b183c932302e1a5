import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { statusSchema } from '@app/probe';
import { AgentIds, HistoryReader } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

const figures = z
  .object({
    uptime: z
      .number()
      .nullable()
      .describe('From 0 to 1: the share of the observed time in which checks passed.'),
    observedSeconds: z.int().describe('The time that had a verdict. Gaps count neither for nor against.'),
    latencyMs: z.int().nullable().describe('The mean over the checks that passed.'),
  })
  .meta({ id: 'Uptime', examples: [{ uptime: 0.9979, observedSeconds: 86_400, latencyMs: 41 }] });

const check = z
  .object({
    at: z.iso.datetime(),
    status: statusSchema.describe("What this check saw. One failure does not change the agent's own status."),
    reason: z.string(),
    latencyMs: z.int().nullable(),
  })
  .meta({
    id: 'Check',
    examples: [
      { at: '2027-01-02T09:30:00.000Z', status: 'live', reason: 'task-lookup-answered', latencyMs: 41 },
    ],
  });

@Injectable()
export class GetChecks extends operation({
  summary: "Get an agent's latest checks, and its uptime and latency over 1, 7 and 30 days",
  access: 'read',
  ...byId('agent'),
  output: z.object({
    items: z.array(check).describe('The last twenty checks that gave a verdict, newest first.'),
    total: z.int(),
    nextCursor: z.null(),
    windows: z.object({ day: figures, week: figures, month: figures }).describe('The last 1, 7 and 30 days.'),
    days: z.array(figures.extend({ date: z.iso.date() })).describe('Thirty UTC days, ending with today.'),
  }),
}) {
  constructor(
    private readonly ids: AgentIds,
    private readonly history: HistoryReader,
  ) {
    super();
  }

  protected async handle({ id }: InputOf<typeof GetChecks>) {
    const { checks, windows, days } = await this.history.read(await this.ids.resolve(id));
    const items = checks.map((logged) => ({ ...logged, at: logged.at.toISOString() }));
    return { items, total: items.length, nextCursor: null, windows, days };
  }
}
