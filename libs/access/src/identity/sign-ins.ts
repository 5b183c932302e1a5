import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { HOUR_MS } from '@app/base';
import { announce, Database, Mirror, Notifications, sql } from '@app/database';
import { recordDone } from '../audit-log.js';
import type { Actor } from '../caller.js';
import { digestOf } from '../keys.js';
import type { Person } from './token-claims.js';

/** A working day. It is also how long a person keeps the groups that they had when they signed in. */
export const SIGN_IN_MS = 12 * HOUR_MS;
const SIGN_INS_KEPT = 20_000;

/** What someone signed in with: a key or a person. A sign-in that was ended has neither. */
export interface SignInProof {
  keyDigest?: string | null;
  person?: (Person & { issuer: string }) | null;
}

const NONE = { expiresAt: new Date(0) };

/**
 * Browsers' sign-ins, each known by the secret in its cookie. A replica reads one when it first sees the cookie, and
 * from then on only hears which have been ended, so a search needs no Postgres.
 */
@Injectable()
export class SignIns implements OnModuleInit, OnModuleDestroy {
  private readonly seen = new LRUCache<string, SignInProof & { expiresAt: Date }>({ max: SIGN_INS_KEPT });
  private readonly mirror: Mirror;
  private ended = new Set<string>();

  constructor(
    private readonly database: Database,
    notifications: Notifications,
  ) {
    this.mirror = new Mirror(database, notifications, 'rollcall_sign_outs', async () => {
      const rows = await database.query<{ digest: string }>(
        sql`SELECT digest FROM sign_in WHERE key_digest IS NULL AND person IS NULL`,
      );
      this.ended = new Set(rows.map(({ digest }) => digest));
    });
  }

  onModuleInit(): Promise<void> {
    return this.mirror.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.mirror.stop();
  }

  async begin(secret: string, actor: Actor, { keyDigest, person }: SignInProof): Promise<void> {
    await this.database.transaction(async (transaction) => {
      // The hour allows for replicas whose clocks are behind.
      await transaction.execute(sql`DELETE FROM sign_in WHERE expires_at < now() - interval '1 hour'`);
      await transaction.orm.SignIn.create({
        digest: digestOf(secret),
        keyDigest,
        person: person && { ...person },
        expiresAt: new Date(Date.now() + SIGN_IN_MS),
      });
      // An admin's webhooks see hidden agents only for as long as these groups make them one.
      if (person)
        await transaction.orm.Webhook.where({ personId: person.id }).updateAndCount({
          personGroups: person.groups,
        });
      await recordDone(transaction, actor, 'sign-in', {});
    });
  }

  /** The row stays until it expires, to tell the other replicas. */
  async end(secret: string): Promise<void> {
    await this.database.transaction(async (transaction) => {
      const ended = await transaction.execute(sql`
        UPDATE sign_in SET key_digest = NULL, person = NULL
        WHERE digest = ${digestOf(secret)} AND num_nonnulls(key_digest, person) > 0`);
      if (ended > 0) await announce(transaction, 'rollcall_sign_outs');
    });
    await this.mirror.refresh();
  }

  hasSeen(secret: string): boolean {
    return this.seen.has(digestOf(secret));
  }

  /** Reads a sign-in into memory, and tells whether there is one. */
  async load(secret: string): Promise<boolean> {
    const digest = digestOf(secret);
    const row = await this.database.orm.SignIn.first({ digest });
    this.seen.set(digest, row ? { ...row, person: row.person as SignInProof['person'] } : NONE);
    return row !== null;
  }

  /** From memory. Nothing if the sign-in has expired or was ended. */
  proofOf(secret: string): SignInProof {
    const digest = digestOf(secret);
    const signIn = this.seen.get(digest);
    return signIn && Date.now() < signIn.expiresAt.getTime() && !this.ended.has(digest) ? signIn : {};
  }
}
