import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { createLocalJWKSet, decodeJwt, errors, type JSONWebKeySet, jwtVerify } from 'jose';
import { LRUCache } from 'lru-cache';
import * as openid from 'openid-client';
import { Agent, fetch, ProxyAgent } from 'undici';
import { Problem, ProxyExceptions, QuietLog, repeat } from '@app/base';
import type { Settings } from '@app/config';
import { digestOf } from '../keys.js';
import { discoveryUrlOf, groupsIn, isIdToken, nameIn, type Person, personOf } from './token-claims.js';

const TIMEOUT_MS = 5000;
/** How long a signing key that the provider has withdrawn may go on working. */
export const READ_EVERY_MS = 300_000;
/** Anyone can make up a token that calls for a new reading. */
const MIN_PAUSE_MS = 1000;
export const CLOCK_TOLERANCE_SECONDS = 30;
const TOKENS_KEPT = 5000;

/** What a browser keeps while it is away at the provider. */
export interface SignInAttempt {
  state: string;
  nonce: string;
  verifier: string;
}

interface AcceptedToken {
  person: Person;
  endsAt: number;
}

/** What the provider publishes, and the tokens that its keys were found to sign, by digest. */
interface Published {
  metadata: openid.ServerMetadata;
  keys: ReturnType<typeof createLocalJWKSet>;
  tokens: LRUCache<string, AcceptedToken>;
}

/** The operator's OpenID provider. While it is away, what it last published stays in force. */
export class IdentityProvider implements OnModuleInit, OnModuleDestroy {
  private readonly log = new QuietLog(new Logger(IdentityProvider.name));
  private readonly stopping = new AbortController();
  private readonly direct = new Agent();
  private readonly proxy?: { exceptions: ProxyExceptions; agent: ProxyAgent };
  private published?: Published;
  private reading?: Promise<Published>;
  private readAt = -Infinity;

  constructor(
    private readonly issuer: string,
    private readonly settings: Settings,
  ) {
    const url = settings.proxyUrl?.reveal();
    if (url)
      this.proxy = { exceptions: new ProxyExceptions(url, settings.noProxy), agent: new ProxyAgent(url) };
  }

  /** The start does not wait for the provider. `read` logs its own failures. */
  onModuleInit(): void {
    void repeat(() => this.read(), { everyMs: READ_EVERY_MS, signal: this.stopping.signal, onError() {} });
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.direct.destroy(), this.proxy?.agent.destroy()]);
  }

  /** Where to send a browser to sign in, by the code flow with PKCE. */
  async beginSignIn(redirectUri: string): Promise<{ url: string; attempt: SignInAttempt }> {
    const client = await this.client();
    const attempt = {
      state: openid.randomState(),
      nonce: openid.randomNonce(),
      verifier: openid.randomPKCECodeVerifier(),
    };
    // Some providers send groups only for a scope of that name, and others refuse a scope that they do not know.
    const offered = client.serverMetadata().scopes_supported ?? ['profile', 'email'];
    const wanted = new Set(['profile', 'email', 'groups', this.settings.oidcGroupsClaim]);
    const url = openid.buildAuthorizationUrl(client, {
      redirect_uri: redirectUri,
      scope: ['openid', ...offered.filter((scope) => wanted.has(scope))].join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
    });
    return { url: url.href, attempt };
  }

  /** Who signed in, given the URL that the provider sent the browser back to. */
  async finishSignIn(callback: URL, { state, nonce, verifier }: SignInAttempt): Promise<Person> {
    const client = await this.client();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await openid.authorizationCodeGrant(client, callback, checks);
      const claims = tokens.claims()!;
      // In the code flow, a provider may keep all but `sub` for its userinfo endpoint (OpenID Connect Core §5.4).
      const isWhole = groupsIn(claims, this.settings.oidcGroupsClaim) && nameIn(claims);
      const more =
        isWhole || !client.serverMetadata().userinfo_endpoint
          ? undefined
          : await openid.fetchUserInfo(client, tokens.access_token, claims.sub);
      return personOf({ ...more, ...claims }, this.settings);
    } catch (error) {
      if (error instanceof Problem) throw error;
      this.log.warn('A sign-in failed', causeOf(error));
      if (!(error instanceof openid.AuthorizationResponseError || error instanceof openid.ResponseBodyError))
        throw unavailable();
      throw new Problem({
        status: 400,
        code: 'sign-in-refused',
        detail: `The identity provider refused the sign-in: ${causeOf(error)}`,
        fix: "Sign in again, and tell this registry's operator if it fails again.",
      });
    }
  }

  /** Whose access token this is. Throws a Problem that says why, if it is not one for us. */
  async accept(token: string): Promise<AcceptedToken> {
    try {
      if (this.published) return await this.verify(token, this.published);
    } catch (error) {
      // The provider may have a new key, under a new name or an old one.
      const mayBeNew =
        error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWSSignatureVerificationFailed;
      if (!mayBeNew) throw asRefusal(error);
    }
    return this.verify(token, await this.read()).catch((error: unknown) => Promise.reject(asRefusal(error)));
  }

  private async verify(token: string, { keys, tokens }: Published): Promise<AcceptedToken> {
    const digest = digestOf(token);
    const known = tokens.get(digest);
    if (known && Date.now() < known.endsAt) return known;

    // Before the signature, so that another provider's token is told so and causes no request.
    if (decodeJwt(token).iss !== this.issuer) throw new Error(`its issuer is not ${this.issuer}`);
    const { payload } = await jwtVerify<{ sub: string; exp: number }>(token, keys, {
      audience: this.settings.oidcAudience,
      requiredClaims: ['sub', 'exp'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    if (typeof payload.sub !== 'string') throw new Error('its "sub" is not text');
    if (isIdToken(payload, this.settings.oidcClientId)) throw new Error('it is an ID token');
    const endsAt = (payload.exp + CLOCK_TOLERANCE_SECONDS) * 1000;
    const accepted = { person: personOf(payload, this.settings), endsAt };
    tokens.set(digest, accepted);
    return accepted;
  }

  private async client(): Promise<openid.Configuration> {
    const { metadata } = this.published ?? (await this.read());
    const secret = this.settings.oidcClientSecret?.reveal();
    // Providers disagree on how to decode Basic, so the form is used where it is offered.
    const takesForm = metadata.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    const withSecret = takesForm ? openid.ClientSecretPost : openid.ClientSecretBasic;
    const authentication = secret ? withSecret(secret) : openid.None();
    const client = new openid.Configuration(metadata, this.settings.oidcClientId!, {}, authentication);
    client[openid.customFetch] = (url, options) => this.fetch(url, options);
    openid.enableNonRepudiationChecks(client);
    // oxlint-disable-next-line typescript/no-deprecated -- marked only to stand out; plain http is the operator's choice
    if (this.issuer.startsWith('http:')) openid.allowInsecureRequests(client);
    return client;
  }

  /** Reads what the provider publishes now. Calls that come together share one reading. */
  private read(): Promise<Published> {
    return (this.reading ??= this.readAfterPause().finally(() => (this.reading = undefined)));
  }

  private async readAfterPause(): Promise<Published> {
    await sleep(Math.max(0, this.readAt + MIN_PAUSE_MS - performance.now()));
    try {
      const metadata = await this.getJson<openid.ServerMetadata>(discoveryUrlOf(this.issuer));
      if (metadata.issuer !== this.issuer)
        throw new Error(`it calls itself ${metadata.issuer}, which ROLLCALL_OIDC_ISSUER must match exactly`);
      const keys = createLocalJWKSet(await this.getJson<JSONWebKeySet>(String(metadata.jwks_uri)));
      return (this.published = { metadata, keys, tokens: new LRUCache({ max: TOKENS_KEPT }) });
    } catch (error) {
      if (!this.stopping.signal.aborted)
        this.log.warn('The identity provider cannot be read', causeOf(error));
      throw unavailable();
    } finally {
      this.readAt = performance.now();
    }
  }

  private async getJson<Body>(url: string): Promise<Body> {
    const response = await this.fetch(url, { redirect: 'manual' });
    if (response.ok) return (await response.json()) as Body;
    await response.body?.cancel();
    throw new Error(`${url} answered ${response.status}`);
  }

  /** The provider is the operator's choice, so it may be at any address, but the proxy's rules hold. */
  private async fetch(url: string, options: object): Promise<Response> {
    const { proxy } = this;
    const dispatcher = proxy && !(await proxy.exceptions.coversUrl(new URL(url))) ? proxy.agent : this.direct;
    return fetch(url, { ...options, dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
  }
}

function causeOf(error: unknown): string {
  const { message, cause, error: code, error_description: description } = error as openid.ResponseBodyError;
  if (code) return description ? `${code} (${description})` : code;
  return cause instanceof Error ? `${message}: ${cause.message}` : message;
}

function asRefusal(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const reason = error instanceof errors.JWTExpired ? 'it has expired' : causeOf(error);
  return new Problem({
    status: 401,
    code: 'token-invalid',
    detail: `The token is refused: ${reason}.`,
    fix: "Get a new access token from the identity provider, for this registry's audience.",
  });
}

const unavailable = () =>
  new Problem({
    status: 503,
    code: 'provider-unavailable',
    detail: 'The registry got no usable answer from the identity provider.',
    fix: "Try again shortly, or use a key. The registry's log has the cause.",
    retryAfterSeconds: 5,
  });
