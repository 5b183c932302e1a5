import { type ArgumentsHost, Catch } from '@nestjs/common';
import type { NodeResponse } from '@nestjs/platform-node';
import { beginRefusal, ProblemFilter } from '../http/problem.filter.js';
import { toProblem } from '../http/to-problem.js';
import { errorPage } from './error.page.js';
import { Pages } from './pages.js';

/** These keep their problem documents whoever asks: some HTTP libraries accept `text/html` by default. */
const FOR_PROGRAMS = /^\/(?:v1|a2a|mcp|ard|\.well-known|openapi\.json|metrics|healthz|readyz)(?:[/?]|$)/;

/** Answers a browser's failure with a page, and leaves the rest to problem documents. */
@Catch()
export class ErrorPageFilter extends ProblemFilter {
  constructor(private readonly pages: Pages) {
    super();
  }

  override catch(error: unknown, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<NodeResponse>();
    const { headers, url = '' } = response.req;
    const wantsPage = !FOR_PROGRAMS.test(url) && headers.accept?.includes('text/html');
    // oxlint-disable-next-line promise/valid-params -- this `catch` is a filter's
    if (response.headersSent || !wantsPage) return super.catch(error, host);
    const problem = toProblem(error);
    this.pages.send(beginRefusal(response, problem), errorPage(problem));
  }
}
