import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { DAY_MS, HOUR_MS } from '@app/base';
import { readCard, serialiseCard } from '@app/card';
import { Settings } from '@app/config';
import { Database, sql } from '@app/database';
import type { Target } from '@app/discovery';
import { Chore, END_LEASE, Queues } from '@app/queue';
import { EVERYONE, HiddenPlaces, type LabelGrant, NO_LABELS, seenBy } from '@app/registry';
import {
  EMPTY_REPORT,
  keptCards,
  type StoredReport,
  type Submission,
  SUBMISSIONS_TABLE,
} from './submission.js';
import { type Requester, UnkeyedLimits } from './unkeyed-limits.js';

export const REPEAT_WINDOW_SECONDS = 60;
/** For failures and refreshes, whose callers expect a new result: they may just have fixed the agent. */
export const SHORT_REPEAT_WINDOW_SECONDS = 5;
export const KEPT_MS = 7 * DAY_MS;

/** A `refresh` is a submission of a known card's URL that looks nowhere else. A `push` is one of a card that was just stored. */
type SubmissionKind = Submission['kind'] | 'refresh' | 'push';

/** Names a submission that has been accepted. */
export interface Ticket {
  id: string;
  repeated: boolean;
}

/** Accepts submissions and validations. Workers do the crawling. */
@Injectable()
export class Submissions {
  constructor(
    private readonly database: Database,
    private readonly queues: Queues,
    private readonly limits: UnkeyedLimits,
    private readonly settings: Settings,
    private readonly hidden: HiddenPlaces,
  ) {}

  /** Queues a crawl, unless the same one is under way or was asked for moments ago. */
  async accept(
    target: Target,
    kind: SubmissionKind,
    requester: Requester,
    grant = NO_LABELS,
  ): Promise<Ticket> {
    const [fromCaller, fromEveryone] = await Promise.all([
      this.hidden.from(requester.viewer),
      this.hidden.from(EVERYONE),
    ]);
    fromCaller.requireAllowed(target.url);
    const isAnyHidden = fromEveryone.names.length > 0;
    if (kind === 'push') await this.restart(target);
    const enqueue = () => this.enqueue(target, kind, requester, isAnyHidden, grant);
    return requester.isTrusted ? enqueue() : this.limits.withRoom(requester.client, enqueue);
  }

  /** Judges a pasted card at once, with no request. */
  async acceptCard(source: string | object, { isTrusted }: Requester): Promise<Ticket> {
    const text = typeof source === 'string' ? source : serialiseCard(source);
    const { findings } = readCard(text);
    const report: StoredReport = { ...EMPTY_REPORT, cards: keptCards([{ url: null, text }]), findings };
    const json = JSON.stringify(report);
    const id = randomUUID();
    await this.database.execute(sql`
      INSERT INTO submission (id, lists, unkeyed, state, report, created_at, finished_at)
      VALUES (${id}, false, ${!isTrusted}, 'done', ${json}, now(), now())`);
    if (!isTrusted) await this.limits.stored(json);
    return { id, repeated: false };
  }

  /** Drops the reports of submissions and validations after a week. */
  @Chore({ name: 'expire-reports', everyMs: HOUR_MS })
  async expire(): Promise<void> {
    const cutoff = new Date(Date.now() - KEPT_MS);
    await this.database.orm.Submission.where((submission) =>
      submission.finishedAt.lt(cutoff),
    ).deleteAndCount();
    await this.limits.prune();
  }

  /**
   * A caller with a key goes ahead of all without one, takes over their
   * open submission of the same target, and is not given a result that the quota may have cut short.
   * Callers share a crawl only if the same things are hidden from them.
   */
  private async enqueue(
    target: Target,
    kind: SubmissionKind,
    requester: Requester,
    isAnyHidden: boolean,
    grant: LabelGrant,
  ): Promise<Ticket> {
    const [lists, cardOnly] = [kind !== 'validation', kind === 'refresh' || kind === 'push'];
    const { reach, viewer } = requester;
    const unkeyed = !requester.isTrusted;
    const client = unkeyed ? requester.client : null;
    const isSameView = isAnyHidden ? sql`viewer = ${viewer}::text[]` : sql`true`;
    const { labels, labelTeams } = grant;
    // A crawl that has ended labels nothing more, and the labels that it gave may have been changed since.
    const givesLabels =
      labels.length === 0
        ? sql`true`
        : sql`finished_at IS NULL AND labels = ${labels}::text[] AND label_teams = ${labelTeams}::text[]`;
    const windowSeconds = Math.min(REPEAT_WINDOW_SECONDS, this.settings.checkIntervalSeconds);
    const isRecent = sql`
      ${kind !== 'push'} AND created_at > now() - make_interval(secs => ${windowSeconds})
      AND ((passed AND NOT ${cardOnly}) OR finished_at > now() - make_interval(secs => ${SHORT_REPEAT_WINDOW_SECONDS}))`;
    // A report keeps its agents as they were, so it cannot stand for the present once an agent on its host has changed.
    const isOutdated = sql`lists AND EXISTS (
      SELECT FROM agent JOIN check_state USING (id) WHERE host = ${target.host} AND ${seenBy(viewer)} AND finished_at < greatest(
        changed_at, removed_at, (health_record #>> '{health,since}')::timestamptz, (health_record ->> 'failingSince')::timestamptz))`;
    const dueAt = unkeyed
      ? sql`now()`
      : sql`least(now(), (SELECT min(due_at) FROM submission WHERE client IS NOT NULL) - interval '1 ms')`;
    const [ticket] = await this.database.query<Ticket>(sql`
      WITH recent AS (
        SELECT id FROM submission
        WHERE target = ${target.text} AND lists = ${lists} AND reach = ${reach} AND ${isSameView} AND ${givesLabels}
          AND (${cardOnly} OR NOT card_only) AND (
          finished_at IS NULL
          OR (${isRecent} AND (${unkeyed} OR NOT unkeyed) AND NOT (${isOutdated})))
        ORDER BY created_at DESC LIMIT 1
      ), taken_over AS (
        UPDATE submission
        SET unkeyed = false, client = NULL, due_at = CASE WHEN due_at <= now() THEN ${dueAt} ELSE due_at END
        WHERE id IN (SELECT id FROM recent) AND unkeyed AND NOT ${unkeyed}
      ), created AS (
        INSERT INTO submission (id, lists, card_only, target, unkeyed, client, reach, viewer, labels, label_teams, state, due_at, report, created_at)
        SELECT ${randomUUID()}, ${lists}, ${cardOnly}, ${target.text}, ${unkeyed}, ${client}, ${reach}, ${viewer}::text[],
               ${labels}::text[], ${labelTeams}::text[], 'queued', ${dueAt}, ${JSON.stringify(EMPTY_REPORT)}, now()
        WHERE NOT EXISTS (SELECT FROM recent)
        ON CONFLICT DO NOTHING
        RETURNING id
      )
      SELECT id, true AS repeated FROM recent UNION ALL SELECT id, false FROM created`);
    // No row means that an equal request won the race, and is now there to be found.
    if (!ticket) return this.enqueue(target, kind, requester, isAnyHidden, grant);
    if (!ticket.repeated) void this.queues.wake(SUBMISSIONS_TABLE);
    return ticket;
  }

  /** A crawl that is under way may have read the card before this push. */
  private async restart({ text }: Target): Promise<void> {
    await this.database.execute(sql`
      UPDATE submission SET state = 'queued', attempts = 0, due_at = now(), ${END_LEASE}
      WHERE target = ${text} AND finished_at IS NULL`);
  }
}
