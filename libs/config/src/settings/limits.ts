import { type Setting, wholeNumber } from '../setting.js';

function limit(name: string, value: number, about: string, min = 0) {
  return { name, schema: wholeNumber(min).default(value), default: String(value), about };
}

/** What one caller, and all callers without a key together, may use up. */
export const limitSettings = {
  readsPerMinute: limit(
    'ROLLCALL_READS_PER_MINUTE',
    1200,
    'Reads per client without a key, on each replica.',
    1,
  ),
  submissionsPerMinute: limit(
    'ROLLCALL_SUBMISSIONS_PER_MINUTE',
    60,
    'Submissions, validations, refreshes and other writes per client without a key, on each replica.',
    1,
  ),
  keyRateFactor: limit('ROLLCALL_KEY_RATE_FACTOR', 10, 'How many times those two rates each key gets.', 1),
  cardsPerSite: limit('ROLLCALL_MAX_CARDS_PER_SITE', 5000, 'Cards that one crawl reads from one site.', 1),
  unkeyedSiteAgents: limit('ROLLCALL_UNKEYED_SITE_AGENTS', 100, 'Agents listed without a key, per site.'),
  unkeyedSiteMib: limit('ROLLCALL_UNKEYED_SITE_MIB', 20, 'MiB of their cards, earlier versions included.'),
  unkeyedTotalAgents: limit('ROLLCALL_UNKEYED_TOTAL_AGENTS', 50_000, 'Agents listed without a key, in all.'),
  unkeyedTotalMib: limit(
    'ROLLCALL_UNKEYED_TOTAL_MIB',
    2048,
    'MiB of their cards, earlier versions included.',
  ),
  unkeyedClientQueue: limit(
    'ROLLCALL_UNKEYED_CLIENT_QUEUE',
    100,
    'Unfinished submissions and validations per client without a key.',
    1,
  ),
  unkeyedTotalQueue: limit(
    'ROLLCALL_UNKEYED_TOTAL_QUEUE',
    1000,
    'The same, for all clients without a key.',
    1,
  ),
  unkeyedReportsMib: limit(
    'ROLLCALL_UNKEYED_REPORTS_MIB',
    256,
    'MiB of reports kept for callers without a key. The oldest give way.',
    1,
  ),
} satisfies Record<string, Setting>;
