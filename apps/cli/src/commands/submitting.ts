import { Failure, say } from '#launcher/failure.js';
import { count, counted, isWorking, labelsFromText } from '@app/base';
import type { Import, ImportFailure, Submission } from '@app/intake';
import { routeRunner, pagesOf, type Run } from '../client/rest-client.js';
import { EXIT } from '../exit-code.js';
import { coloured, hanging, paragraphs, when } from '../terminal/layout.js';
import { inertText } from '../terminal/print.js';
import { failuresView, importView, reportView, tally } from '../terminal/views.js';
import { apiCommand, group, LABELS_OPTION, listCommand, PAGING_OPTIONS } from './define.js';

/** Short enough that a registry which has stopped working is soon reported. */
const WAIT_SECONDS = 10;
const NO_WAIT = { '--no-wait': 'return as soon as the registry has accepted it' };

const working = ({ agents }: Submission) =>
  agents.filter(({ health }) => isWorking(health.status) && health.lastCheck?.passed !== false).length;

const has = ({ findings }: Submission, wanted: string) => findings.some(({ rule }) => rule === wanted);

/** A caller without a key sees no agent that waits for review, and has done nothing wrong. */
function failed(submission: Submission): boolean {
  if (submission.state !== 'done') return false;
  if (submission.agents.length === 0) return !has(submission, 'agent-pending');
  return working(submission) === 0 || submission.agents.every(({ review }) => review === 'rejected');
}

function submissionView(submission: Submission): string {
  const { id, state, stalled, failure, agents, findings, repeated } = submission;
  if (state !== 'done') return paragraphs(`Submission ${id} is ${state}.`, stalled?.detail);
  const listed =
    agents.length === 0
      ? 'No agent is listed'
      : `${counted(agents.length, 'agent')} listed, ${working(submission)} working`;
  return paragraphs(
    reportView(submission),
    findings.length > 0 ? `${listed}; ${tally(findings)}.` : `${listed}.`,
    failure &&
      hanging('', `${failure.reason}${failure.nextTryAt ? ` Next try: ${when(failure.nextTryAt)}.` : ''}`),
    has(submission, 'agent-pending') &&
      'What waits for review is listed for others once a moderator approves it.',
    repeated &&
      'This is the result of the same request, made moments ago. Try again shortly to see a change.',
  );
}

/** What `submit`, `refresh` and `push` share: each starts a crawl and shows its report. */
export function crawl(start: Run<Submission>) {
  const run: Run<Submission> = async (client, { wait, ...input }) => {
    const waiting = { wait: wait ? WAIT_SECONDS : 0 };
    const started = await start(client, { ...input, ...waiting });
    let latest = started;
    let told: string | undefined;
    while (wait && latest.state !== 'done') {
      const trouble = latest.stalled?.detail;
      if (trouble && trouble !== told) say(`${inertText(trouble)} Still waiting.`);
      told = trouble;
      latest = await routeRunner<Submission>('GET /v1/submissions/:id')(client, {
        id: started.id,
        ...waiting,
      });
    }
    return { ...latest, repeated: started.repeated };
  };
  return { options: NO_WAIT, run, view: submissionView, failed };
}

export const submitCommand = apiCommand('submit <target>', 'crawl a domain or URL, and list its agents', {
  details: 'It waits for the report, and fails unless a listed agent passed this check.',
  examples: ['submit example.com', 'submit https://example.com/agents/billing.json'],
  ...crawl((client, { labels, ...input }) =>
    client.call('POST', '/v1/submissions', { ...input, labels: labelsFromText(labels) }),
  ),
  options: { ...LABELS_OPTION, ...NO_WAIT },
});

export const refreshCommand = apiCommand('refresh <agent>', "read an agent's card and probe it again, now", {
  examples: ['refresh example.com'],
  ...crawl(routeRunner('POST /v1/agents/:agentId/refresh')),
});

export const importCommand = apiCommand<Import>(
  'import [file]',
  'crawl a list of targets: lines, CSV or JSON',
  {
    details:
      'With no file it reads standard input. It fails if a line was rejected; the others are crawled all the same.',
    options: {
      '--column <name>': 'in CSV, the header or number of the column of targets',
      ...LABELS_OPTION,
      ...NO_WAIT,
    },
    examples: [
      'import domains.txt',
      'import top-sites.csv.gz --column domain',
      'import --no-wait < domains.txt',
    ],
    async run(client, { file, column, labels, wait }) {
      if (file === undefined && process.stdin.isTTY) {
        throw new Failure('Name a file, or pipe a list to this command.', EXIT.usage);
      }
      const { awaitImport, startImport } = await import('../client/run-import.js');
      const started = await startImport(client, typeof file === 'string' ? file : '-', { column, labels });
      return wait ? awaitImport(client, started) : started;
    },
    view: importView,
    failed: ({ total, rejectedTotal }) => total === 0 || rejectedTotal > 0,
  },
);

export const importsCommand = group(
  'imports',
  'watch or stop imports',
  listCommand<Import>('list', 'list imports, the newest first', {
    examples: ['imports'],
    path: '/v1/imports',
    none: 'No imports.',
    columns: [
      ['id', ({ id }) => id],
      ['state', ({ state }) => coloured(state)],
      ['crawled', ({ finished, total }) => `${count(finished)}/${count(total)}`, 'number'],
      ['listed', ({ listed }) => count(listed), 'number'],
      ['failed', ({ failed }) => count(failed), 'number'],
      ['rejected', ({ rejectedTotal }) => count(rejectedTotal), 'number', 'optional'],
      ['started', ({ createdAt }) => when(createdAt), 'optional'],
    ],
  }),
  apiCommand<Import>('show <id>', 'show an import and its rejected lines', {
    options: { '--wait': 'wait for it to end' },
    examples: ['imports show $ID --wait'],
    async run(client, { id, wait }) {
      const found = await routeRunner<Import>('GET /v1/imports/:id')(client, { id });
      return wait ? (await import('../client/run-import.js')).awaitImport(client, found) : found;
    },
    view: importView,
  }),
  apiCommand('failures <id>', 'list the targets that an import could not read', {
    options: PAGING_OPTIONS,
    examples: ['imports failures $ID --all'],
    run: (client, { id, ...paging }) =>
      pagesOf<ImportFailure>(`/v1/imports/${encodeURIComponent(id as string)}/failures`)(client, paging),
    view: failuresView,
  }),
  apiCommand('stop <id>', 'stop an import; its agents stay', {
    examples: ['imports stop $ID'],
    run: 'DELETE /v1/imports/:id',
    view: () => 'The import is stopped.',
  }),
);
