import { Injectable } from '@nestjs/common';
import type { OwnedHost } from '@app/base';
import { Settings } from '@app/config';
import { Database, sql, type Sql } from '@app/database';
import { Egress, type Zone } from '@app/egress';
import { type EventFilter, HiddenPlaces, type Viewer } from '@app/registry';
import { type DeliveryAttempt, judgeAttempt, reachOfOwner } from './attempt.js';
import type { Message, WebhookSecrets } from './message.js';
import type { WebhookFormat } from './webhook.js';

export const LOG_ENTRIES_KEPT = 100;
const MAX_REPLY_BYTES = 2048;

/** A webhook, as a worker needs it. */
export interface Receiver extends WebhookSecrets, EventFilter {
  id: string;
  url: string;
  format: WebhookFormat;
  /** What links start with. */
  registryUrl: string;
  confirmed: boolean;
  position: string;
  failures: number;
  viewer: Viewer;
  /** Null for the operator's. */
  claim: (OwnedHost & { reach: Zone }) | null;
  /** Set once its maker has lost the rights that it rests on, and says how. */
  lapsed: string | null;
}

/** Posts one message, and adds the attempt to the webhook's log. */
export type Post = (message: Message) => Promise<DeliveryAttempt & { deliveryId?: number }>;

/** Reads webhooks for the workers, and posts to them. */
@Injectable()
export class Receivers {
  readonly lapsed: Sql;
  /** The columns that give a `Receiver`, apart from `id`. */
  readonly columns: Sql;

  constructor(
    private readonly database: Database,
    private readonly egress: Egress,
    private readonly hidden: HiddenPlaces,
    { adminGroups, publicUrl }: Settings,
  ) {
    this.lapsed = sql`CASE
      WHEN EXISTS (SELECT FROM api_key WHERE api_key.id = key_id AND least(revoked_at, expires_at) <= now())
        THEN 'The key that added it has ended.'
      WHEN person_id IS NOT NULL AND NOT person_groups && ${adminGroups}::text[]
        THEN 'The person who added it is no longer in any of ROLLCALL_ADMIN_GROUPS.' END`;
    this.columns = sql`
      url, format, coalesce(${publicUrl ?? null}::text, registry_url) AS "registryUrl",
      secret, previous_secret AS "previousSecret", rotated_at AS "rotatedAt",
      types, host, agent_id AS "agentId", team, labels, confirmed, position, failures, viewer,
      (SELECT json_build_object('host', host, 'port', port, 'reach', reach) FROM claim WHERE claim.id = claim_id) AS claim,
      ${this.lapsed} AS lapsed`;
  }

  async get(id: string): Promise<Receiver | undefined> {
    const [receiver] = await this.database.query<Receiver>(
      sql`SELECT id, ${this.columns} FROM webhook WHERE id = ${id}`,
    );
    return receiver;
  }

  /** Runs work whose posts share a connection. `patienceMs` is the longest wait for the host's budget. */
  async visit<Result>(
    receiver: Receiver,
    options: { patienceMs: number; signal: AbortSignal },
    work: (post: Post) => Promise<Result>,
  ): Promise<Result> {
    const { id, url, format, claim, viewer } = receiver;
    const isChat = format === 'slack';
    // A pause is stored and shown under its address, and a chat's URL is a secret.
    const address = isChat ? `${new URL(url).origin}/#webhook-${id}` : url;
    const hidden = await this.hidden.recent();
    const isOffLimits = (target: string) => hidden.isOffLimits(target, viewer);
    const visit = this.egress.visit({ ...options, lane: 'routine', address, isOffLimits });
    try {
      return await work(async (message) => {
        const outcome = await visit.fetch({
          url,
          endpoint: { url: address, cardUrl: address },
          method: 'POST',
          headers: message.headers,
          body: message.body,
          purpose: 'webhook',
          reach: claim === null ? 'loopback' : reachOfOwner(claim, url),
          redirects: 'none',
          maxBytes: message.readsReply ? MAX_REPLY_BYTES : 0,
          truncate: true,
        });
        const attempt = judgeAttempt(outcome, {
          answer: message.answer,
          isChat,
          isAddedByOwner: claim !== null,
        });
        return { ...attempt, deliveryId: await this.log(id, message, attempt) };
      });
    } finally {
      visit.close();
    }
  }

  /** Gives the entry's id, unless the webhook has been deleted. */
  async log(
    id: string,
    { subject, eventId, topics = [] }: Pick<Message, 'subject' | 'eventId' | 'topics'>,
    { delivered, status, detail }: DeliveryAttempt,
  ): Promise<number | undefined> {
    const [entry] = await this.database.query<{ id: number }>(sql`
      WITH trimmed AS (
        DELETE FROM webhook_delivery WHERE webhook_id = ${id} AND id <= (
          SELECT id FROM webhook_delivery WHERE webhook_id = ${id} ORDER BY id DESC OFFSET ${LOG_ENTRIES_KEPT - 1} LIMIT 1
        )
      )
      INSERT INTO webhook_delivery (webhook_id, event_id, subject, topics, delivered, status, detail, at)
      SELECT id, ${eventId ?? null}, ${subject}, ${delivered ? topics : []}::text[], ${delivered}, ${status}, ${detail}, now()
      FROM webhook WHERE id = ${id}
      RETURNING id::float8`);
    return entry?.id;
  }
}
