import { Injectable } from '@nestjs/common';
import { type Submission, Submissions, type Ticket } from '@app/crawl';
import { Searcher } from '@app/search';

@Injectable()
export class SubmissionResults {
  constructor(
    private readonly submissions: Submissions,
    private readonly searcher: Searcher,
  ) {}

  /** The submission once it is done and its agents are searchable, or as it stands after `waitSeconds`. */
  async read(ticket: Ticket, waitSeconds: number): Promise<Submission> {
    const submission = await this.submissions.read(ticket, waitSeconds * 1000);
    if (submission.state === 'done' && submission.kind === 'submission')
      await this.searcher.caughtUp(waitSeconds > 0 ? submission.agents.flatMap(({ id }) => id ?? []) : []);
    return submission;
  }
}
