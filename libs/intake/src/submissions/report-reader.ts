import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { counted, isWorking, notFound } from '@app/base';
import { bySeverity, type Finding } from '@app/card';
import { Database, Notifications, sql } from '@app/database';
import { namesOf, storedTarget } from '@app/discovery';
import {
  type Agent,
  AgentReader,
  type HiddenFrom,
  HiddenPlaces,
  NO_ANNOTATIONS,
  readBlocklist,
  reviewFinding,
  seenBy,
  shownAnnotations,
  type Viewer,
} from '@app/registry';
import { crawlRules } from '../read-failure.js';
import { type StoredReport, type Submission, SUBMISSIONS_CHANNEL } from './submission.js';
import type { Ticket } from './submissions.js';

export const MAX_FINDINGS = 1000;

/** Reads the reports of submissions and validations, less what has been removed, blocked or hidden since. */
@Injectable()
export class ReportReader {
  constructor(
    private readonly database: Database,
    private readonly notifications: Notifications,
    private readonly agents: AgentReader,
    private readonly hidden: HiddenPlaces,
  ) {}

  /** The submission once it is done, or as it stands after `waitMs`. */
  async read({ id, repeated }: Ticket, viewer: Viewer, waitMs = 0): Promise<Submission> {
    const row = await this.notifications.until(
      SUBMISSIONS_CHANNEL,
      waitMs,
      async () => (isUuid(id) ? this.database.orm.Submission.first({ id }) : null),
      (seen) => !seen || seen.state === 'done',
    );
    const report = row?.report as unknown as StoredReport;
    if (!row || wentOffLimits(row.target, report, await this.hidden.from(viewer)))
      throw notFound('submission', 'Submit the target again.', 'Reports are kept for a week.');
    return {
      id,
      kind: row.lists ? 'submission' : 'validation',
      target: row.target,
      state: row.state,
      repeated,
      createdAt: row.createdAt.toISOString(),
      finishedAt: row.finishedAt?.toISOString() ?? null,
      ...(await this.expand(report, viewer)),
    };
  }

  /** Erases the reports that read this agent's card, here or before it moved, since they keep its text as it was. */
  async forget({ id, cardUrl }: Pick<Agent, 'id' | 'cardUrl'>): Promise<void> {
    const versions = await this.database.orm.CardVersion.where({ agentId: id }).select('cardUrl').all();
    const urls = new Set(
      [cardUrl, ...versions.map((version) => version.cardUrl)].flatMap((url) => namesOf(url)),
    );
    const mentions = [`"id":"${id}"`, ...[...urls].map((url) => `"cardUrl":${JSON.stringify(url)}`)];
    await this.database.execute(sql`
      DELETE FROM submission WHERE target IS NOT NULL
        AND EXISTS (SELECT FROM unnest(${mentions}::text[]) mention WHERE strpos(report::text, mention) > 0)`);
  }

  private async expand(report: StoredReport, viewer: Viewer) {
    const { agentIds, previews, fetches, failure = null } = report;
    const { notes, ...kept }: Pick<Submission, 'agents' | 'cards'> & { notes: Finding[] } =
      agentIds.length > 0
        ? await this.listedIn(report, viewer)
        : { agents: previews.map(upgraded), cards: report.cards, notes: [] };
    const { agents, cards } = await this.unblocked(kept);
    if (agents.length < kept.agents.length) {
      const message = `The report leaves out ${counted(kept.agents.length - agents.length, 'agent')}, blocked since.`;
      notes.push(crawlRules.finding('report-incomplete', '', message));
    }
    const ofAgents = agents.flatMap(({ cardUrl, findings }) =>
      findings.map((finding) => ({ url: cardUrl, ...finding })),
    );
    // A listed card that could not be read is a finding of the crawl and of its agent.
    const findings = new Map(
      [...report.findings, ...ofAgents].map((each) => [
        JSON.stringify([each.rule, each.url, each.path, each.message]),
        each,
      ]),
    );
    return {
      failure,
      agents,
      cards,
      findings: [...findings.values()].sort(bySeverity).slice(0, MAX_FINDINGS).concat(notes),
      fetches,
    };
  }

  /** A block also covers what is not listed: a validated card, an alias, or an agent that had left already. */
  private async unblocked({ agents, cards }: Pick<Submission, 'agents' | 'cards'>) {
    const urls = [...agents.map(({ cardUrl }) => cardUrl), ...cards.flatMap(({ url }) => url ?? [])];
    if (urls.length === 0) return { agents, cards };
    const blocks = await readBlocklist(this.database, urls);
    return {
      agents: agents.filter(({ cardUrl }) => !blocks.covers(cardUrl)),
      cards: cards.filter(({ url }) => url === null || !blocks.covers(url)),
    };
  }

  /** The agents as they were. A report is no way round a takedown or a withdrawal, so it leaves those out. */
  private async listedIn({ agentIds, listed = [], cards }: StoredReport, viewer: Viewer) {
    const successors = listed.flatMap(({ replacedBy }) => replacedBy ?? []);
    const rows = await this.database.query<{ id: string; isHidden: boolean; isShown: boolean }>(sql`
      SELECT a.id, NOT (${seenBy(viewer, 'a')} AND ${seenBy(viewer, 'present')}) AS "isHidden",
             present.removal IS NULL OR present.removal IN ('missing', 'unreadable', 'departed') AS "isShown"
      FROM agent a JOIN agent present ON present.id = coalesce(a.alias_of, a.id)
      WHERE a.id = ANY(${[...agentIds, ...successors]})`);
    const hidden = new Set<string | null>(rows.filter(({ isHidden }) => isHidden).map(({ id }) => id));
    const shown = new Set(rows.filter(({ isShown }) => isShown).map(({ id }) => id));
    const known = agentIds.filter((id) => !hidden.has(id));
    const wanted = new Set(known.filter((id) => shown.has(id)));
    const reviews = await this.reviewsOf(listed, viewer);
    const past = listed
      .filter(({ id }) => wanted.has(id))
      .map((agent) => ({ ...agent, ...reviews.get(agent.id) }))
      .map((agent) => (hidden.has(agent.replacedBy) ? { ...agent, replacedBy: null } : agent));
    const notKept = wanted.difference(new Set(past.map(({ id }) => id)));
    const present = notKept.size > 0 ? await this.agents.byIds([...notKept], viewer) : [];
    const agents: Agent[] = [...past, ...present];

    const removed = known.length - agents.length;
    const notes = [
      removed > 0 && `The report leaves out ${counted(removed, 'agent')} that it listed, removed since.`,
      present.length > 0 && `For ${counted(present.length, 'agent')}, the report shows the present state.`,
    ].flatMap((message) => (message ? crawlRules.finding('report-incomplete', '', message) : []));
    const urls = new Set<string | null>(past.map(({ cardUrl }) => cardUrl));
    for (const { id, cardUrl } of listed) {
      const finding = reviewFinding(reviews.get(id) ?? { review: 'approved' });
      if (finding) notes.push({ ...finding, url: cardUrl });
    }
    return { agents, cards: cards.filter(({ url }) => urls.has(url)), notes };
  }

  /**
   * How the review now stands of the agents that a crawl left unapproved. Whoever asked for the crawl is told even if
   * they may not see the agent. Submitters without a key cannot be told apart, so any of them gets the reason too.
   */
  private async reviewsOf(listed: Agent[], viewer: Viewer) {
    const ids = listed.filter(({ reviewTag }) => reviewTag).map(({ id }) => id);
    const rows =
      ids.length === 0
        ? []
        : await this.database.query<Pick<Agent, 'id' | 'review'> & { reason: string | null }>(sql`
      SELECT id, review,
             CASE WHEN ${seenBy(viewer)} OR id IN (SELECT id FROM quota_charge) THEN review_reason END AS reason
      FROM agent WHERE id = ANY(${ids}) AND removal IS NULL AND (visibility = 'everyone' OR ${seenBy(viewer)})`);
    return new Map(rows.map(({ id, review, reason }) => [id, { review, reviewReason: reason ?? undefined }]));
  }
}

/** Whether a crawl was aimed at, or read anything from, a place that is hidden from the reader of its report. */
function wentOffLimits(target: string | null, report: StoredReport, hidden: HiddenFrom): boolean {
  const { fetches, previews, listed = [] } = report;
  const urls = [
    target && storedTarget(target).url,
    ...fetches.map(({ url, outcome }) => outcome !== 'team-only' && url),
    ...[...previews, ...listed].flatMap(({ cardUrl, servedFrom, call }) => [cardUrl, servedFrom, call?.url]),
  ];
  return urls.some((url) => url && hidden.isOffLimits(url));
}

/** Fills in what a validation that version 0.1 stored lacks. Its one check is what gave the status. */
function upgraded(agent: Omit<Agent, 'id'>): Omit<Agent, 'id'> {
  const { status, reason, detail, checkedAt: at } = agent.health;
  const lastCheck =
    agent.health.lastCheck ?? (at === null ? null : { passed: isWorking(status), reason, detail, at });
  const added = { call: null, ...shownAnnotations(NO_ANNOTATIONS) };
  return { ...added, ...agent, health: { ...agent.health, lastCheck } };
}
