import { callInWords, count, counted, expectedTime, labelList } from '@app/base';
import type { Finding, Position } from '@app/card';
import type { FetchRecord } from '@app/discovery';
import type { Import, ImportFailure } from '@app/intake';
import type { Page } from '@app/operations';
import type { Agent, Health } from '@app/registry';
import { bold, coloured, type Column, dim, fields, hanging, paragraphs, table, when } from './layout.js';
import type { View } from './print.js';

export interface ListView<Row> {
  columns: Column<Row>[];
  /** Shown in place of a table with no rows. */
  none: string;
}

const cutShortNote = (shown: number, total: number) =>
  dim(`${count(shown)} of ${count(total)}. Use --limit or --all for more.`);

export function listView<Row>({ columns, none }: ListView<Row>): View<Page<Row>> {
  return ({ items, total, nextCursor }) =>
    paragraphs(
      table(items, columns) || none,
      nextCursor !== null && total > items.length && cutShortNote(items.length, total),
    );
}

/** A finding, with its position where the card's text is at hand. */
export type PlacedFinding = Finding & Partial<Position>;

const LABEL_WIDTH = 'warning  '.length;
const INDENT = ' '.repeat(LABEL_WIDTH);

/** `file:line:column` is the form that editors and CI logs turn into a link. */
function findingView({ severity, rule, message, fix, url, path, line, column }: PlacedFinding): string {
  const document = url && line ? `${url}:${line}:${column}` : url;
  return [
    hanging(coloured(severity) + INDENT.slice(severity.length), bold(message)),
    hanging(INDENT, dim([document, path, `[${rule}]`].filter(Boolean).join(' '))),
    hanging(`${INDENT}Fix: `, fix),
  ].join('\n');
}

const findingsView = (findings: PlacedFinding[]): string => findings.map(findingView).join('\n\n');

const NOUNS = { error: 'error', warning: 'warning', advice: 'suggestion' };

export function tally(findings: Finding[]): string {
  const groups = [...Map.groupBy(findings, ({ severity }) => NOUNS[severity])];
  return groups.map(([noun, found]) => counted(found.length, noun)).join(', ') || 'no findings';
}

type ReportedAgent = Omit<Agent, 'id'> & { id?: string };

export const AGENT_COLUMNS: Column<Omit<ReportedAgent, 'skills' | 'findings'>>[] = [
  ['status', ({ health, deprecated }) => statusWord(health) + (deprecated ? ', deprecated' : '')],
  ['name', ({ name }) => name, 'cut'],
  ['host', ({ host }) => host, 'cut'],
  ['team', ({ team }) => team, 'cut'],
  ['labels', ({ labels }) => labelList(labels).join(), 'cut'],
];

const statusWord = ({ status, lastCheck }: Health) =>
  coloured(status) + (lastCheck?.leavesSearchAt ? `, last check ${coloured('failed')}` : '');

/** If the last check failed but the status still says working, the failure is shown instead. */
function statusOf({ health: { status, reason, detail, lastCheck } }: ReportedAgent): string {
  if (lastCheck?.leavesSearchAt) {
    const outlook = `Unless a check passes, it leaves default search ${expectedTime(lastCheck.leavesSearchAt)}.`;
    return `still ${status}. This check ${coloured('failed')}: ${lastCheck.detail} ${outlook}`;
  }
  const hasRecovered = lastCheck?.passed && lastCheck.reason !== reason;
  return `${coloured(status)}: ${detail}${hasRecovered ? ' Its last check passed.' : ''}`;
}

const reviewOf = ({ review, reviewReason, reviewTag }: ReportedAgent) =>
  review !== 'approved' && `${review}${reviewReason ? `: ${reviewReason}` : ''} (tag ${reviewTag})`;

const annotationsOf = ({ deprecated, replacedBy, team, visibility, labels }: ReportedAgent) => ({
  Deprecated: deprecated && (replacedBy ? `replaced by ${replacedBy}` : 'no successor is named'),
  Team: team,
  'Seen by': visibility === 'team' && 'its team and the admins',
  Labels: labelList(labels).join(', '),
});

/** Enough to know an agent by, in a report. */
export const agentSummary = (agent: ReportedAgent): string =>
  fields({
    Agent: bold(agent.name),
    Status: statusOf(agent),
    Review: reviewOf(agent),
    ...annotationsOf(agent),
    Card: agent.cardUrl,
    Id: agent.id,
  });

/** What it does, whether it works, who controls it, and how to call it. */
export function agentView(agent: Agent): string {
  const { call, health, trust, provider } = agent;
  const latency = health.latencyMs === null ? '' : `, answered in ${health.latencyMs} ms`;
  return paragraphs(
    fields({
      Agent: `${bold(agent.name)} ${dim(agent.version)}`,
      About: agent.description,
      Status: statusOf(agent),
      Review: reviewOf(agent),
      ...annotationsOf(agent),
      Checked: health.checkedAt && `${when(health.checkedAt)}${latency}`,
      Paused:
        agent.pause &&
        `${agent.pause.url} answered ${agent.pause.status}; checks resume ${when(agent.pause.until)}`,
      Since: when(health.since),
      'Test message': health.testMessage?.detail,
      Provider: provider && [provider.organization, provider.url].filter(Boolean).join(', '),
      Owner: trust.ownerVerified && coloured('verified'),
      Signature: trust.signature !== 'none' && `${coloured(trust.signature)}: ${trust.signatureDetail}`,
      Auth:
        agent.auth.join(', ') ||
        (health.status === 'protected' || call?.authenticated ? 'none declared' : 'none'),
      Payment: agent.payment.join(', '),
      Requires: agent.requiredExtensions.join(', '),
      Offers: agent.capabilities.join(', '),
      Call: call && [call.url, ...callInWords(call, (words, value) => words + value)].join(', '),
      'SDK card': call?.cardUrl,
      Card: agent.cardUrl,
      Id: agent.id,
    }),
    table(agent.interfaces, [
      ['status', ({ status }) => coloured(status)],
      ['binding', ({ binding }) => binding, 'cut'],
      ['A2A', ({ protocolVersion }) => protocolVersion],
      ['tenant', ({ tenant }) => tenant, 'cut'],
      ['endpoint', ({ url }) => url],
    ]),
    table(agent.skills, [
      ['skill', ({ id }) => id, 'cut'],
      ['description', ({ name, description }) => description || name, 'cut'],
      ['tags', ({ tags }) => tags.join(', '), 'cut', 'optional'],
    ]),
    findingsView(agent.findings),
  );
}

const MAX_SUMMARIES = 3;

export interface ReportContent {
  agents: ReportedAgent[];
  findings: PlacedFinding[];
  fetches: FetchRecord[];
}

const fetchesView = (fetches: FetchRecord[]) =>
  fetches.map(({ url, detail }) => `${dim('Tried')}  ${url}\n${hanging('       ', dim(detail))}`).join('\n');

/** What a crawl found. The URLs that it tried matter only when they led to no agent. */
export function reportView({ agents, findings, fetches }: ReportContent): string {
  return paragraphs(
    agents.length === 0 && fetchesView(fetches),
    agents.length > MAX_SUMMARIES
      ? table(agents, [...AGENT_COLUMNS, ['id', ({ id }) => id, 'optional']])
      : paragraphs(...agents.map(agentSummary)),
    findingsView(findings),
  );
}

const MAX_REJECTIONS_SHOWN = 20;

export function rejectionsView({
  rejected,
  rejectedTotal,
}: Pick<Import, 'rejected' | 'rejectedTotal'>): string {
  const shown = rejected.slice(0, MAX_REJECTIONS_SHOWN);
  const width = String(shown.at(-1)?.line).length;
  const lines = shown.map(({ line, reason }) =>
    hanging(`${dim(`Line ${String(line).padStart(width)}`)}  `, reason),
  );
  if (rejectedTotal > shown.length) {
    lines.push(
      dim(`${count(rejectedTotal - shown.length)} more; --json has the first ${count(rejected.length)}.`),
    );
  }
  return lines.join('\n');
}

export function failuresView({ items, total }: Page<ImportFailure>): string {
  const lines = items.map(({ target, reason, nextTryAt }) => {
    const outlook = nextTryAt ? `Next try: ${when(nextTryAt)}.` : 'It is not tried again.';
    return `${target}\n${hanging('  ', dim(`${reason} ${outlook}`))}`;
  });
  if (total > items.length) lines.push(cutShortNote(items.length, total));
  return lines.join('\n') || 'No target is unread.';
}

export const importView = (made: Import): string =>
  paragraphs(
    fields({
      Import: made.id,
      State: coloured(made.state),
      Crawled: `${count(made.finished)} of ${counted(made.total, 'target')}`,
      Listed: counted(made.listed, 'agent'),
      Failed:
        made.failed > 0 && `${counted(made.failed, 'target')} could not be read, and will be tried again`,
      Rejected: made.rejectedTotal > 0 && counted(made.rejectedTotal, 'line'),
    }),
    rejectionsView(made),
    made.failed > 0 && dim(`To see which, and why: rollcall imports failures ${made.id}`),
  );
