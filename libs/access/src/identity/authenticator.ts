import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Settings } from '@app/config';
import { type Actor, unauthorized } from '../caller.js';
import { digestOf, type KeyHolder, Keyring, newSecret } from '../keys.js';
import { RateLimit } from '../rate-limit.js';
import type { SignInAttempt, IdentityProvider } from './provider.js';
import { type SignInProof, SignIns } from './sign-ins.js';
import type { Person } from './token-claims.js';

/** Injects the IdentityProvider, or null where none is configured. */
export const PROVIDER = Symbol('IdentityProvider');

const ADMIN: KeyHolder = { actor: { kind: 'admin' }, scopes: ['admin'] };

/** How long an unknown key or cookie waits for Postgres to say whether it was issued a moment ago. */
const LOOKUP_PATIENCE_MS = 1000;
export const UNGUESSABLE_LENGTH = 32;
const JWT = /^ey[\w-]+\.[\w-]+\.[\w-]*$/;

const holderOf = ({ id, name, email, groups }: Person): KeyHolder => ({
  actor: { kind: 'person', id, name, email },
  scopes: [],
  groups,
});

const briefly = (lookup: Promise<unknown>) =>
  Promise.race([lookup.catch(() => undefined), sleep(LOOKUP_PATIENCE_MS, undefined, { ref: false })]);

/** Finds out who holds a key, a token or a browser's cookie, and signs browsers in. */
@Injectable()
export class Authenticator {
  private readonly adminDigest?: string;
  private readonly adminClients = new Set<string>();
  private readonly wrongKeys: RateLimit;
  /** Apart from wrong keys, so that one faulty script does not keep everyone at its address from signing in. */
  private readonly wrongCookies: RateLimit;
  private readonly signInRate: RateLimit;

  constructor(
    private readonly settings: Settings,
    private readonly keyring: Keyring,
    private readonly signIns: SignIns,
    @Inject(PROVIDER) private readonly provider: IdentityProvider | null,
  ) {
    this.adminDigest = settings.adminToken && digestOf(settings.adminToken);
    this.wrongKeys = new RateLimit(settings.submissionsPerMinute, 'wrong keys');
    this.wrongCookies = new RateLimit(settings.submissionsPerMinute, 'unknown cookies and failed sign-ins');
    this.signInRate = new RateLimit(settings.submissionsPerMinute, 'sign-ins');
  }

  /** Throws a Problem unless the `Authorization` header holds a key or a token that works. */
  async byHeader(authorization: string, client: string): Promise<KeyHolder> {
    const key = presentedKey(authorization) ?? '';
    if (!this.provider || !this.settings.oidcAudience || !JWT.test(key) || digestOf(key) === this.adminDigest)
      return this.byKey(key, client);
    const { person, endsAt } = await this.provider.accept(key);
    return { ...holderOf(person), hasEnded: () => Date.now() >= endsAt };
  }

  /** A cookie that has ended counts as none: the browser sends it unasked, and must still get the sign-in page. */
  async byCookie(secret: string, client: string): Promise<KeyHolder | undefined> {
    if (!this.signIns.hasSeen(secret)) {
      this.wrongCookies.check(client);
      // A sign-in may rest on a key that this replica has yet to hear of.
      await briefly(
        this.signIns
          .load(secret)
          .then((exists) => (exists ? this.keyring.refresh() : this.wrongCookies.take(client))),
      );
    }
    const holder = this.signedIn(secret);
    return holder && { ...holder, hasEnded: () => !this.signedIn(secret) };
  }

  /** As `byCookie`, from memory alone. */
  signedIn(secret: string): KeyHolder | undefined {
    const { keyDigest, person } = this.signIns.proofOf(secret);
    if (person) return person.issuer === this.settings.oidcIssuer ? holderOf(person) : undefined;
    if (!keyDigest) return undefined;
    return keyDigest === this.adminDigestFor(secret) ? ADMIN : this.keyring.holderOf(keyDigest);
  }

  /** Whether the browser is signed in as a host's owner or a team's member. From memory alone. */
  looksAfterAgents(secret: string): boolean {
    const holder = this.signedIn(secret);
    return holder !== undefined && (holder.actor.kind === 'owner' || this.keyring.teamsOf(holder).length > 0);
  }

  /** Gives the secret for the browser's cookie. */
  async signInWithKey(key: string, client: string): Promise<string> {
    const { actor, digest } = await this.byKey(key, client);
    return this.signIn(actor, (secret) => ({ keyDigest: digest ?? this.adminDigestFor(secret) }));
  }

  beginAtProvider(redirectUri: string): Promise<{ url: string; attempt: SignInAttempt }> {
    return this.provider!.beginSignIn(redirectUri);
  }

  /** Gives the secret for the browser's cookie. A made-up code costs a request, so failures are limited. */
  async finishAtProvider(callback: URL, attempt: SignInAttempt, client: string): Promise<string> {
    this.wrongCookies.take(client);
    const person = await this.provider!.finishSignIn(callback, attempt);
    this.wrongCookies.giveBack(client);
    return this.signIn(holderOf(person).actor, () => ({
      person: { ...person, issuer: this.settings.oidcIssuer! },
    }));
  }

  /** A cookie that is known not to work costs no statement. */
  async signOut(secret: string, client: string): Promise<void> {
    if ((await this.byCookie(secret, client)) || !this.signIns.hasSeen(secret))
      await this.signIns.end(secret);
  }

  private async signIn(actor: Actor, proofFor: (secret: string) => SignInProof): Promise<string> {
    this.signInRate.take('id' in actor ? actor.id : actor.kind);
    const secret = newSecret('');
    await this.signIns.begin(secret, actor, proofFor(secret));
    return secret;
  }

  /** The admin token may be guessable from its plain digest, so what Postgres holds also depends on the cookie. */
  private adminDigestFor(secret: string): string | undefined {
    return this.adminDigest && digestOf(secret + this.adminDigest);
  }

  /** Only digests are compared, so the time that it takes tells nothing about a key. */
  private async byKey(key: string, client: string): Promise<KeyHolder> {
    const digest = digestOf(key);
    if (digest === this.adminDigest) {
      // A client that has used up its guesses must not be told when one is right.
      if (key.length < UNGUESSABLE_LENGTH && !this.adminClients.has(client)) this.wrongKeys.check(client);
      this.adminClients.add(client);
      return ADMIN;
    }
    const known = this.keyring.holderOf(digest);
    if (known) return known;

    this.wrongKeys.take(client);
    await briefly(this.keyring.refresh());
    const recent = this.keyring.holderOf(digest);
    if (!recent) {
      throw unauthorized(
        'key-invalid',
        "The key that was sent is unknown, expired or revoked. A claim's key works only while the claim is verified.",
      );
    }
    this.wrongKeys.giveBack(client);
    return recent;
  }
}

/** The key in an `Authorization` header: a bearer token (RFC 6750), or the password of Basic (RFC 7617). */
function presentedKey(authorization: string): string | undefined {
  const [, scheme = '', value = ''] = /^(Bearer|Basic) +(\S+)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() === 'bearer') return value;
  return /^[^:]*:\s*(\S+)\s*$/.exec(Buffer.from(value, 'base64').toString())?.[1];
}
