/** At the default interval, the last of these comes three months after the first. */
export const MAX_BARREN_CRAWLS = 7;
const MAX_STRETCH = 32;

export interface CrawlOutcome {
  agentIds: readonly string[];
  /** Set when the site, or its budget, put the crawl off. */
  retryAfterMs?: number;
}

export interface NextCrawl {
  barrenCrawls: number;
  waitMs: number;
}

/**
 * When to crawl a target again. Each crawl in a row that leads to no agent doubles the wait; one that was put
 * off shows nothing. `chance`, from 0 to 1, spreads out targets that were crawled together.
 */
export function nextCrawl(
  barrenBefore: number,
  { agentIds, retryAfterMs }: CrawlOutcome,
  intervalMs: number,
  chance: number,
): NextCrawl {
  const stretch = (barrenCrawls: number) => intervalMs * Math.min(MAX_STRETCH, 2 ** barrenCrawls);
  if (retryAfterMs !== undefined) {
    return { barrenCrawls: barrenBefore, waitMs: retryAfterMs + (chance * stretch(barrenBefore)) / 2 };
  }
  const barrenCrawls = agentIds.length > 0 ? 0 : barrenBefore + 1;
  return { barrenCrawls, waitMs: stretch(barrenCrawls) * (1 - chance / 10) };
}
