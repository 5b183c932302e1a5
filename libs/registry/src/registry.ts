import { Injectable } from '@nestjs/common';
import { v7 as newId } from 'uuid';
import { Settings } from '@app/config';
import { Database, groupCalls, lock, sql } from '@app/database';
import { agentKey } from '@app/discovery';
import { END_LEASE } from '@app/queue';
import { Admission, admit } from './admission.js';
import { ChangeSet, lockAgents, readCards } from './change-set.js';
import type { Check, KnownAgent, Recorded } from './check.js';
import { countChecks } from './counters.js';
import type { StoredAgent } from './listing.js';
import { type QuotaLimits, quotaLimitsOf } from './quota.js';
import {
  isHiddenOrRejected,
  mayReturn,
  withDoubtfulMoveHeld,
  withMoveIntoOtherTeamHeld,
} from './redirects.js';
import { asRoutine, type RoutineResult, saveRoutine } from './routine.js';
import { intervalMsOf } from './schedule.js';
import { readTeams, TeamList } from './teams.js';

/** The only writer of listings. Each change and its event commit together. */
@Injectable()
export class Registry {
  private readonly limits: QuotaLimits;
  private readonly saveRoutine = groupCalls(
    (results: readonly RoutineResult[]) => saveRoutine(this.database, results),
    {
      windowMs: 100,
      maxSize: 500,
    },
  );
  private readonly saveChange = groupCalls((checks: readonly Check[]) => this.apply(checks), {
    windowMs: 10,
    maxSize: 50,
  });

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
  ) {
    this.limits = quotaLimitsOf(settings);
  }

  /**
   * The agents known at any of these card URLs, under either well-known name, removed ones included.
   * A URL that ends in `#` stands for every inline card of that manifest.
   */
  recall(cardUrls: readonly string[]): Promise<KnownAgent[]> {
    const keys = cardUrls.map(agentKey);
    const prefixes = keys.filter((key) => key.endsWith('#'));
    const hosts = prefixes.map((prefix) => new URL(prefix).hostname);
    return this.database.query<KnownAgent>(sql`
      SELECT id, card_url AS "cardUrl", memory FROM agent JOIN check_state USING (id)
      WHERE key = ANY(${keys}) OR (host = ANY(${hosts}) AND key ^@ ANY(${prefixes}))`);
  }

  /** Stores a check, with others that finish at about the same time. */
  async record(check: Check): Promise<Recorded> {
    const { subject, observation } = check;
    if (subject && 'lease' in subject) {
      const routine = asRoutine(subject, observation, intervalMsOf(this.settings, subject.cardUrl));
      if (routine) {
        await this.saveRoutine(routine);
        return { agentId: subject.listed ? subject.id : undefined };
      }
    }
    return this.saveChange(check);
  }

  /** Has an agent checked after a delay. The result of a check that is under way is dropped, since it began too early. */
  async checkAfter(id: string, delayMs: number): Promise<void> {
    await this.database.execute(sql`
      UPDATE check_state SET due_at = now() + make_interval(secs => ${delayMs / 1000}), ${END_LEASE}
      WHERE id = ${id} AND due_at IS NOT NULL`);
  }

  private apply(made: readonly Check[]): Promise<Recorded[]> {
    const ids = made.flatMap(({ subject }) => subject?.id ?? []);
    const documents = made.flatMap(({ observation }) => observation.document ?? []);
    const keys = documents.map(({ cardUrl }) => agentKey(cardUrl));
    return this.database.transaction(async (transaction) => {
      await lock(transaction, 'listings');
      const entries = await lockAgents(transaction, ids, keys);
      const known = entries.map(({ listing }) => listing);
      const changes = new ChangeSet(entries);
      const teams = known.some(isHiddenOrRejected) ? await readTeams(transaction) : new TeamList();
      const checks = made.map((check) => holdMove(check, changes, teams));
      const admission = await Admission.read(transaction, checks, known, this.limits);
      const cards = await readCards(transaction, known, documents);
      const results = checks.map((check) => this.reconcileInto(changes, check, admission, cards));
      await transaction.execute(countChecks(checks));
      await changes.save(transaction);
      await admission.save(transaction);
      return results;
    });
  }

  private reconcileInto(
    changes: ChangeSet,
    check: Check,
    admission: Admission,
    cards: ReadonlyMap<string, Buffer>,
  ): Recorded {
    const { subject, observation } = check;
    const checked = subject && changes.withId(subject.id);
    if (subject && 'lease' in subject && checked?.lease !== subject.lease) return {};
    const context = {
      checked,
      occupant: occupantOf(check, changes),
      cards,
      requiresReview: this.settings.review === 'required',
      newId: newId(),
      submitter: check.submitter,
      grant: check.grant,
      intervalMs: intervalMsOf(this.settings, (observation.document ?? subject)?.cardUrl ?? ''),
      jitter: Math.random(),
    };
    const decision = admit(check, context, admission);
    changes.apply(decision);
    return { agentId: decision.agentId, refusal: decision.refusal };
  }
}

/** The agent that holds the address at which the check read a card, or else the alias that was listed there and may return. */
function occupantOf(
  { subject, observation: { document, at } }: Check,
  changes: ChangeSet,
): StoredAgent | undefined {
  if (!document) return undefined;
  const key = agentKey(document.cardUrl);
  const checked = subject && changes.withId(subject.id);
  return changes.withKey(key) ?? changes.aliasesAt(key).find((alias) => mayReturn(alias, checked, at));
}

function holdMove(check: Check, changes: ChangeSet, teams: TeamList): Check {
  const checked = check.subject && changes.withId(check.subject.id);
  if (!checked || occupantOf(check, changes)) return check;
  const observation = withMoveIntoOtherTeamHeld(check.observation, checked.listing, teams);
  return { ...check, observation: withDoubtfulMoveHeld(observation, checked.listing) };
}
