import { Injectable } from '@nestjs/common';
import { v7 as newId, validate as isUuid } from 'uuid';
import { notFound, Problem } from '@app/base';
import { and, Database, optionalFilters, or } from '@app/database';
import { vetUrl } from '@app/egress';
import { NO_LEASE } from '@app/queue';
import {
  EventFeed,
  type EventType,
  HiddenPlaces,
  type OwnerFilter,
  type Viewer,
  viewerOf,
} from '@app/registry';
import { newSigningSecret } from './message.js';
import {
  type Delivery,
  toDelivery,
  toWebhook,
  type Webhook,
  type WebhookFormat,
  type WebhookWithSecret,
  withSecret,
} from './webhook.js';

export const WEBHOOKS_TABLE = 'webhook';

export const MAX_PER_OWNER = 10;
const SLACK_HOST = 'hooks.slack.com';

export interface NewWebhook {
  url: string;
  format?: WebhookFormat;
  /** The address by which its maker knows the registry. */
  registryUrl: string;
  types?: EventType[];
  label?: string[];
  host?: string;
  agentId?: string;
  team?: string;
  secret?: string;
  confirmed: boolean;
  /** The key that adds it, if the operator issued one. */
  keyId?: string;
  /** The person who adds it as an admin. It works for as long as they are one. */
  person?: { id: string; groups: readonly string[] };
  /** What its maker may see, which is all that it is told of. */
  viewer: Viewer;
}

/** Keeps the list of receivers. Each method sees only those that `owners` picks. */
@Injectable()
export class Webhooks {
  constructor(
    private readonly database: Database,
    private readonly feed: EventFeed,
    private readonly hidden: HiddenPlaces,
  ) {}

  async add(
    { types = [], secret = newSigningSecret(), ...webhook }: NewWebhook,
    owners: OwnerFilter,
  ): Promise<WebhookWithSecret> {
    const target = vetUrl(webhook.url);
    if (!target.ok) throw urlInvalid(target.detail);
    (await this.hidden.from(webhook.viewer)).requireAllowed(target.url);
    if ((owners.claimId ?? owners.teams) && (await this.count(owners)) >= MAX_PER_OWNER) throw tooMany();
    const format = webhook.format ?? (target.host === SLACK_HOST ? 'slack' : 'standard');
    const now = new Date();
    const row = await this.database.orm.Webhook.create({
      id: newId(),
      url: target.url,
      format,
      registryUrl: webhook.registryUrl,
      secret,
      types,
      labels: webhook.label ?? [],
      host: webhook.host ?? null,
      agentId: webhook.agentId ?? null,
      team: webhook.team ?? null,
      claimId: owners.claimId ?? null,
      keyId: webhook.keyId ?? null,
      personId: webhook.person?.id ?? null,
      personGroups: [...(webhook.person?.groups ?? [])],
      viewer: [...webhook.viewer],
      confirmed: webhook.confirmed || format === 'slack',
      position: Number(await this.feed.head()),
      dueAt: now,
      createdAt: now,
    });
    return withSecret(row);
  }

  async page(
    afterId: string | undefined,
    limit: number,
    owners: OwnerFilter,
    only?: 'faulty',
  ): Promise<Webhook[]> {
    const rows = await (
      await this.matching(owners, only)
    )
      .with((all) => afterId && all.where((webhook) => webhook.id.gt(afterId)))
      .orderBy((webhook) => webhook.id.asc())
      .limit(limit)
      .all();
    return rows.map(toWebhook);
  }

  async count(owners: OwnerFilter, only?: 'faulty'): Promise<number> {
    const all = await this.matching(owners, only);
    return (await all.aggregate((aggregate) => ({ count: aggregate.count() }))).count;
  }

  async get(id: string, owners: OwnerFilter): Promise<Webhook> {
    return toWebhook(found(await (await this.one(id, owners)).first()));
  }

  async delete(id: string, owners: OwnerFilter): Promise<void> {
    found(await (await this.one(id, owners)).deleteFirst());
  }

  /** Tries now, from the first event that was not delivered, even if the webhook was disabled. */
  async retry(id: string, owners: OwnerFilter): Promise<Webhook> {
    const fresh = { disabled: null, failures: 0, dueAt: new Date(), ...NO_LEASE };
    return toWebhook(found(await (await this.one(id, owners)).updateFirst(fresh)));
  }

  async rotateSecret(id: string, owners: OwnerFilter): Promise<WebhookWithSecret> {
    const row = await (
      await this.one(id, owners)
    ).updateFirst((old) => ({
      secret: newSigningSecret(),
      previousSecret: old.secret,
      rotatedAt: new Date(),
    }));
    return withSecret(found(row));
  }

  /** The latest attempts, newest first. */
  async deliveries(id: string, owners: OwnerFilter): Promise<Delivery[]> {
    await this.get(id, owners);
    const rows = await this.database.orm.WebhookDelivery.where({ webhookId: id })
      .select('eventId', 'subject', 'delivered', 'status', 'detail', 'at')
      .orderBy((delivery) => delivery.id.desc())
      .all();
    return rows.map(toDelivery);
  }

  private async matching(owners: OwnerFilter, only?: 'faulty') {
    const all = await this.visibleTo(owners);
    return only ? all.where((row) => or(row.failures.gt(0), row.disabled.isNotNull())) : all;
  }

  /** A team's own webhooks have the team's viewer. One that someone else made to follow its agents is not the team's. */
  private async visibleTo({ claimId, teams, viewer }: OwnerFilter) {
    const hidden = viewer ? await this.hidden.idsBeyond(viewer, 'webhook') : [];
    return this.database.orm.Webhook.where(({ id }) => id.notIn(hidden))
      .with(optionalFilters({ claimId }))
      .with(
        (all) =>
          teams &&
          all.where((row) =>
            or(
              ...teams.map((team) => and(row.team.eq(team), row.viewer.eq([...viewerOf({ teams: [team] })]))),
            ),
          ),
      );
  }

  private async one(id: string, owners: OwnerFilter) {
    if (!isUuid(id)) throw webhookNotFound();
    return (await this.visibleTo(owners)).where({ id });
  }
}

function found<Found>(row: Found | null): Found {
  if (row === null) throw webhookNotFound();
  return row;
}

const webhookNotFound = () => notFound('webhook', 'Take an id from the list of webhooks.');

const urlInvalid = (detail: string) =>
  new Problem({
    status: 400,
    code: 'url-invalid',
    detail,
    fix: 'Give the http or https URL that is to receive events.',
  });

const tooMany = () =>
  new Problem({
    status: 409,
    code: 'too-many-webhooks',
    detail: `You may have ${MAX_PER_OWNER} webhooks, and have that many.`,
    fix: 'Delete one first.',
  });
