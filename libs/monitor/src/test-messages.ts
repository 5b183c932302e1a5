import { Injectable } from '@nestjs/common';
import { NIL, v7 as newId, validate as isUuid } from 'uuid';
import { z } from 'zod';
import { cachedBriefly, isOnHost, type OwnedHost, Problem } from '@app/base';
import type { Profile } from '@app/card';
import { Database, empty, type Sql, sql } from '@app/database';
import { agentKey } from '@app/discovery';
import { vetUrl } from '@app/egress';
import { type TestResult, testResultSchema, urlsOf } from '@app/probe';
import { END_LEASE, OnEveryWorker } from '@app/queue';
import {
  type Agent,
  EVENTS_CHANNEL,
  isLeftToHost,
  type OwnerFilter,
  readTeams,
  type TeamList,
} from '@app/registry';

export const RESULT_KEPT_DAYS = 2;

export const testMessageSchema = z
  .object({
    id: z.string(),
    url: z.string().describe('The endpoint that gets the message.'),
    tenant: z.string().describe('Empty for none.'),
    text: z.string(),
    setBy: z.enum(['operator', 'owner', 'team']),
    result: testResultSchema.nullable().describe('Null until it has been sent.'),
    nextAt: z.iso.datetime(),
  })
  .meta({ id: 'TestMessage' });

export type TestMessage = z.infer<typeof testMessageSchema>;

/** Whom a message is for. There is one message for each, however many cards name it. */
export type Addressee = Pick<TestMessage, 'url' | 'tenant'>;

interface Declared {
  url: string;
  binding?: string;
  tenant?: string;
}

function normalised(url: string): string {
  const vetted = vetUrl(url);
  return vetted.ok ? vetted.url : url;
}

export function addresseeOf({ url, binding = '', tenant = '' }: Declared): Addressee {
  return { url: normalised(urlsOf({ url, binding })[0]), tenant };
}

/** A bare gRPC address goes by both its http and its https URL. */
export function declaresAddressee(
  { url, binding = '', tenant = '' }: Declared,
  addressee: Addressee,
): boolean {
  return tenant === addressee.tenant && urlsOf({ url, binding }).map(normalised).includes(addressee.url);
}

export const MAX_PER_OWNER = 1000;

export const BY_OPERATOR = sql`(test_message.claim_id IS NULL AND test_message.team IS NULL)`;

export const SET_BY = sql`CASE WHEN ${BY_OPERATOR} THEN 'operator' WHEN team IS NULL THEN 'owner' ELSE 'team' END AS "setBy"`;
const COLUMNS = sql`id, url, tenant, text, result, due_at AS "dueAt", ${SET_BY}`;

type Stored = Omit<TestMessage, 'nextAt'> & { dueAt: Date };

/** It is a claim's or a team's. */
export interface OwnersMessage extends Addressee {
  text: string;
  cardUrl: string;
  claimId: string | null;
  team: string | null;
}

interface StoredMessage extends Addressee {
  id: string;
  team: string | null;
  claim: OwnedHost | null;
  /** Null unless the card is listed. It has a profile if that changed lately. */
  agent: (Pick<Agent, 'team' | 'visibility'> & { profile: Profile | null }) | null;
}

/** Whether the card still names the endpoint, and whoever set the message still has a say over both. */
function stillHolds({ agent, claim, ...message }: StoredMessage, teams: TeamList): boolean {
  if (agent?.team !== message.team || (teams.ownerOf(message.url)?.name ?? null) !== message.team)
    return false;
  if (claim && !(isLeftToHost(agent) && isOnHost(message.url, claim))) return false;
  return agent.profile?.interfaces.some((declared) => declaresAddressee(declared, message)) ?? true;
}

/** With `cardUrl`, only the messages that were set through that card. */
type Filter = OwnerFilter & { cardUrl?: string };

const ownedBy = ({ claimId, teams, cardUrl }: Filter) =>
  sql`true ${cardUrl ? sql`AND card_url = ${agentKey(cardUrl)}` : empty}
    ${claimId ? sql`AND claim_id = ${claimId}` : empty} ${teams ? sql`AND team = ANY(${teams})` : empty}`;

/** The messages that owners and teams set. */
@Injectable()
export class TestMessages {
  constructor(private readonly database: Database) {}

  /** Replaces the endpoint's message, if it has one, and sends the new one at once. */
  async set({ url, tenant, text, cardUrl, claimId, team }: OwnersMessage): Promise<TestMessage> {
    if ((await this.count(claimId ? { claimId } : { teams: [team!] })) >= MAX_PER_OWNER) {
      throw new Problem({
        status: 409,
        code: 'too-many-test-messages',
        detail: `${team ? 'A team' : 'An owner'} may have ${MAX_PER_OWNER} test messages.`,
        fix: 'Delete one first.',
      });
    }
    const [stored] = await this.read(sql`
      INSERT INTO test_message (id, url, tenant, text, claim_id, team, card_url, due_at)
      VALUES (${newId()}, ${url}, ${tenant}, ${text}, ${claimId}, ${team}, ${agentKey(cardUrl)}, now())
      ON CONFLICT (url, tenant) DO UPDATE
      SET text = excluded.text, claim_id = excluded.claim_id, team = excluded.team, card_url = excluded.card_url,
          due_at = now(), ${END_LEASE}
      WHERE NOT ${BY_OPERATOR}
      RETURNING ${COLUMNS}`);
    if (stored) return stored;
    throw new Problem({
      status: 409,
      code: 'test-message-set-by-operator',
      detail: "This endpoint has a test message in the operator's policy file.",
      fix: "Ask this registry's operator to change it.",
    });
  }

  page(afterId: string | undefined, limit: number, owners: Filter): Promise<TestMessage[]> {
    return this.read(sql`
      SELECT ${COLUMNS} FROM test_message WHERE ${ownedBy(owners)} AND id > ${afterId ?? NIL} ORDER BY id LIMIT ${limit}`);
  }

  count(owners: Filter): Promise<number> {
    return this.database.execute(sql`SELECT FROM test_message WHERE ${ownedBy(owners)}`);
  }

  async delete(id: string, owners: OwnerFilter): Promise<void> {
    const deletion = sql`DELETE FROM test_message WHERE id = ${id} AND ${ownedBy(owners)} AND NOT ${BY_OPERATOR}`;
    if (isUuid(id) && (await this.database.execute(deletion)) > 0) return;
    throw new Problem({
      status: 404,
      code: 'test-message-not-found',
      detail: 'No test message that this key may delete has this id.',
      fix: "List them at /v1/test-messages. The operator's are removed in the policy file.",
    });
  }

  /** The end of a claim or a team deletes its messages too. */
  @OnEveryWorker({ channel: EVENTS_CHANNEL })
  deleteLapsed(): Promise<void> {
    return this.deleteLapsedAmong(sql`true`);
  }

  /** Deletes those of the messages that meet the condition and no longer hold. */
  async deleteLapsedAmong(condition: Sql): Promise<void> {
    const messages = await this.database.query<StoredMessage>(sql`
      SELECT id, url, tenant, team,
        (SELECT json_build_object('host', host, 'port', port) FROM claim WHERE claim.id = claim_id) AS claim,
        (SELECT json_build_object('team', team, 'visibility', visibility,
                                  'profile', CASE WHEN changed_at > now() - interval '1 hour' THEN profile END)
         FROM agent WHERE key = test_message.card_url AND removal IS NULL) AS agent
      FROM test_message WHERE ${condition} AND NOT ${BY_OPERATOR}`);
    if (messages.length === 0) return;
    const teams = await readTeams(this.database);
    const lapsed = messages.filter((message) => !stillHolds(message, teams)).map(({ id }) => id);
    if (lapsed.length > 0)
      await this.database.execute(
        sql`DELETE FROM test_message WHERE id = ANY(${lapsed}) AND NOT ${BY_OPERATOR}`,
      );
  }

  private async read(statement: Sql): Promise<TestMessage[]> {
    const rows = await this.database.query<Stored>(statement);
    return rows.map(({ dueAt, ...row }) => ({ ...row, nextAt: dueAt.toISOString() }));
  }
}

/** What came of test messages, for the checks of every card that names their endpoints. */
@Injectable()
export class TestResults {
  /** By `sharingKey`. A result counts for a second day, in case that day's message is put off. */
  readonly recent = cachedBriefly(async () => {
    const rows = await this.database.query<{ key: string; result: TestResult }>(sql`
      SELECT probe_key AS key, result FROM test_message
      WHERE (result ->> 'sentAt')::timestamptz > now() - make_interval(days => ${RESULT_KEPT_DAYS})`);
    return new Map(rows.map(({ key, result }) => [key, result]));
  });

  constructor(private readonly database: Database) {}
}
