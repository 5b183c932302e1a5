import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Teams } from '@app/access';
import { labelsSchema } from '@app/base';
import { abridge } from '@app/card';
import { parseTarget, storedTarget, type Target } from '@app/discovery';
import { ReportReader, type Submission, Submissions, submissionSchema, type Ticket } from '@app/intake';
import { Stalls } from '@app/queue';
import { AgentReader, type LabelGrant } from '@app/registry';
import { Searcher } from '@app/search';
import { asListItem } from './agents.js';
import { type InputOf, operation } from './operation.js';
import { agentId, target, wait } from './parameters.js';

const MAX_FINDING_CHARS = 8000;

@Injectable()
export class SubmissionReports {
  constructor(
    private readonly submissions: Submissions,
    private readonly reader: ReportReader,
    private readonly searcher: Searcher,
    private readonly stalls: Stalls,
  ) {}

  /** Has a target crawled, and reads the report. */
  async crawl(
    target: Target,
    kind: Parameters<Submissions['accept']>[1],
    waitSeconds: number,
    caller: Caller,
    grant?: LabelGrant,
  ) {
    return this.read(await this.submissions.accept(target, kind, caller, grant), waitSeconds, caller);
  }

  /** The submission once it is done and its agents are searchable, or as it stands after `waitSeconds`. */
  async read(ticket: Ticket, waitSeconds: number, caller: Caller): Promise<Submission> {
    const submission = await this.reader.read(ticket, caller.viewer, waitSeconds * 1000);
    if (submission.state !== 'done')
      return { ...submission, stalled: (await this.stalls.read()).stalled ?? undefined };
    if (submission.kind === 'submission')
      await this.searcher.caughtUp(waitSeconds > 0 ? submission.agents.flatMap(({ id }) => id ?? []) : []);
    return {
      ...submission,
      agents: submission.agents.map((agent) => asListItem(agent, caller)),
      findings: submission.findings.map((finding) => abridge(finding, MAX_FINDING_CHARS).value),
    };
  }
}

@Injectable()
export class SubmitTarget extends operation({
  summary: 'Crawl a domain or URL, check the agents found there, and list them',
  description: `For a card's URL, an endpoint or a gateway's prefix, one card is read: at the URL, else at a well-known path under it, else beside it, else at its origin. For a manifest, llms.txt or SKILL.md, what it links to is read. For a domain, or a page with no card of its own, the whole site is searched. A bare domain with no address is read at \`www\`.

- Manifest entries that share an \`identifier\` are versions: the highest \`version\` is read, then the latest \`updatedAt\`. \`urn:ai:\` is read as \`urn:air:\`, and entries for MCP servers, skills and registries are skipped. An inline card's URL is \`manifestUrl#identifier\`.
- Another site that is linked to is not crawled further, and a link that holds a credential is not followed.
- \`wait\` holds the reply until the agents are searchable.
- Submitting an agent with a key takes it out of the quota for callers without one.`,
  access: 'submit',
  audit: true,
  input: z.strictObject({
    target,
    labels: labelsSchema.optional().describe('For the agents that it finds. From their team or a moderator.'),
    wait,
  }),
  example: { target: 'parcels.example', wait: 30 },
  output: submissionSchema,
}) {
  constructor(
    private readonly reports: SubmissionReports,
    private readonly teams: Teams,
  ) {
    super();
  }

  protected async handle({ labels, wait, ...input }: InputOf<typeof SubmitTarget>, caller: Caller) {
    const target = parseTarget(input.target);
    const grant = caller.grantOf(labels);
    if (grant.labels.length > 0) {
      // The crawl would label nothing, so the caller is told now.
      const { url, httpUrl = url } = target;
      const teams = await this.teams.list();
      const isOwn = [url, httpUrl]
        .flatMap((each) => teams.ownersAround(each))
        .some((team) => caller.actsFor.includes(team));
      if (!isOwn) caller.require('moderate');
    }
    return this.reports.crawl(target, 'submission', wait, caller, grant);
  }
}

@Injectable()
export class GetSubmission extends operation({
  summary: 'Get the report of a submission or validation',
  access: 'read',
  input: z.strictObject({ id: z.string().describe("The submission's id."), wait }),
  output: submissionSchema,
}) {
  constructor(private readonly reports: SubmissionReports) {
    super();
  }

  protected handle({ id, wait }: InputOf<typeof GetSubmission>, caller: Caller) {
    return this.reports.read({ id, repeated: false }, wait, caller);
  }
}

@Injectable()
export class RefreshAgent extends operation({
  summary: "Read an agent's card and probe its endpoint again, now",
  description: "Only its members and moderators may refresh a team's agent.",
  access: 'submit',
  audit: true,
  input: z.strictObject({ id: agentId, wait }),
  output: submissionSchema,
}) {
  constructor(
    private readonly agents: AgentReader,
    private readonly reports: SubmissionReports,
  ) {
    super();
  }

  protected async handle({ id, wait }: InputOf<typeof RefreshAgent>, caller: Caller) {
    const agent = await this.agents.get(id, caller.viewer);
    if (!caller.mayRefresh(agent)) caller.requireSayOver(agent);
    return this.reports.crawl(storedTarget(agent.cardUrl), 'refresh', wait, caller);
  }
}

@Injectable()
export class ValidateAgent extends operation({
  summary: 'Report on a domain, a URL or a pasted card as a submission would, without listing anything',
  access: 'submit',
  input: z
    .strictObject({
      target: target.optional(),
      card: z
        .union([z.string(), z.looseObject({})], 'Expected an object or text')
        .optional()
        .describe('A card, as an object or as text. No request is made.'),
      wait,
    })
    .refine(
      ({ target, card }) => (target === undefined) !== (card === undefined),
      'Give either `target` or `card`',
    ),
  example: { target: 'parcels.example', wait: 30 },
  output: submissionSchema,
}) {
  constructor(
    private readonly submissions: Submissions,
    private readonly reports: SubmissionReports,
  ) {
    super();
  }

  protected async handle({ target = '', card, wait }: InputOf<typeof ValidateAgent>, caller: Caller) {
    if (card === undefined) return this.reports.crawl(parseTarget(target), 'validation', wait, caller);
    return this.reports.read(await this.submissions.acceptCard(card, caller), wait, caller);
  }
}
