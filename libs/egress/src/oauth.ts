import { z } from 'zod';
import type { CredentialsRule } from '@app/config';
import type { OutboundRequest, Outcome } from './exchange.js';

/** What it takes to get OAuth tokens. */
export interface TokenSource {
  fetch(request: OutboundRequest): Promise<Outcome>;
  now(): number;
  /** Tells the operator that credentials could not be had. */
  warn?: (message: string) => void;
}

type OAuthSettings = NonNullable<CredentialsRule['oauth']>;

/** The header with a token, or a sentence on why there is none now. */
type TokenResult = { authorization: string } | string;

/** Neither a failure nor an endpoint that refuses every token makes us ask more often than this. */
const MIN_ASK_GAP_MS = 10_000;
const DEFAULT_LIFETIME_SECONDS = 300;
/** The part of a token's lifetime for which it is used. */
const USABLE_SHARE = 0.8;

const tokenSchema = z.object({
  access_token: z.string().regex(/^[!-~]+$/),
  expires_in: z.coerce.number().positive().catch(DEFAULT_LIFETIME_SECONDS),
});

/** RFC 6749 §5.2. Nothing else of a refusal is repeated, since it may quote the request. */
const errorSchema = z.object({
  error: z.enum([
    'invalid_request',
    'invalid_client',
    'invalid_grant',
    'invalid_scope',
    'unauthorized_client',
    'unsupported_grant_type',
  ]),
});

function requestFor({
  tokenUrl,
  clientId,
  clientSecret,
  clientAuthentication,
  ...parameters
}: OAuthSettings): OutboundRequest {
  const form = new URLSearchParams({ grant_type: 'client_credentials', ...parameters });
  const headers: Record<string, string> = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
  };
  if (clientAuthentication === 'post') {
    form.set('client_id', clientId);
    form.set('client_secret', clientSecret.reveal());
  } else {
    // RFC 6749 §2.3.1
    headers.authorization = `Basic ${btoa([clientId, clientSecret.reveal()].map(encodeURIComponent).join(':'))}`;
  }
  return {
    url: tokenUrl,
    purpose: 'token',
    reach: 'loopback',
    allowedNetworksOnly: tokenUrl.startsWith('http:'),
    method: 'POST',
    headers,
    body: form.toString(),
    redirects: 'none',
    maxBytes: 64 * 1024,
  };
}

function readToken(outcome: Outcome): z.output<typeof tokenSchema> | string {
  if (!outcome.ok) return outcome.detail;
  let json: unknown;
  try {
    json = JSON.parse(outcome.body.toString());
  } catch {
    return `The token endpoint answered HTTP ${outcome.status}, and not in JSON.`;
  }
  return (
    (outcome.status === 200 ? tokenSchema.safeParse(json).data : undefined) ??
    `The token endpoint answered HTTP ${outcome.status} (${errorSchema.safeParse(json).data?.error ?? 'no token'}).`
  );
}

/** The client credentials grant (RFC 6749 §4.4). The token lives in this process's memory and nowhere else. */
export class OAuthClient {
  #held?: { grant: TokenResult; askedAt: number; usableUntil: number };
  #asking?: Promise<TokenResult>;

  constructor(
    private readonly settings: OAuthSettings,
    private readonly source: TokenSource,
  ) {}

  /** A token that was `refused` is replaced if it can be. */
  async grant(refused?: string): Promise<TokenResult> {
    const held = this.#held;
    if (held && this.source.now() < held.usableUntil) {
      const wasRefused = typeof held.grant !== 'string' && held.grant.authorization === refused;
      if (!wasRefused || this.source.now() - held.askedAt < MIN_ASK_GAP_MS) return held.grant;
    }
    return (this.#asking ??= this.ask().finally(() => (this.#asking = undefined)));
  }

  private async ask(): Promise<TokenResult> {
    const askedAt = this.source.now();
    const token = readToken(await this.source.fetch(requestFor(this.settings)));
    if (typeof token === 'string') {
      this.source.warn?.(`No token from ${new URL(this.settings.tokenUrl).origin}. ${token}`);
      const sentence = `Rollcall could not get the token that its policy file names for this URL. ${token}`;
      this.#held = { grant: sentence, askedAt, usableUntil: this.source.now() + MIN_ASK_GAP_MS };
    } else {
      const grant = { authorization: `Bearer ${token.access_token}` };
      this.#held = { grant, askedAt, usableUntil: askedAt + token.expires_in * 1000 * USABLE_SHARE };
    }
    return this.#held.grant;
  }
}
