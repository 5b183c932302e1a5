import { isIPv4 } from 'node:net';
import { Injectable } from '@nestjs/common';
import ipaddr from 'ipaddr.js';
import { isInNetworks, type Network, parseNetwork } from '@app/base';
import { Settings } from '@app/config';
import type { Zone } from '@app/egress';
import { type AccessRule, type Actor, Caller, type Scope, USER_SCOPES } from './caller.js';
import { Authenticator } from './identity/authenticator.js';
import { type KeyHolder, Keyring } from './keys.js';
import { Meter, RateLimit, type Rates } from './rate-limit.js';

export const ANONYMOUS_SCOPES: Record<Settings['access'], Scope[]> = {
  open: ['read', 'submit'],
  'read-only': ['read'],
  private: [],
};

const ANONYMOUS: KeyHolder = { actor: { kind: 'anonymous' }, scopes: [] };

export interface RequestCredentials {
  authorization?: string;
  /** The secret of a browser's sign-in. It counts only where no `authorization` is given. */
  cookie?: string;
  address?: string;
  /** Whether `address` is that of a proxy that is not trusted, so that the caller may be anywhere. */
  isForwarded: boolean;
}

function ratesOf({ readsPerMinute, submissionsPerMinute }: Settings, factor: number): Rates {
  return {
    read: new RateLimit(readsPerMinute * factor, 'reads'),
    write: new RateLimit(submissionsPerMinute * factor, 'submissions and other writes'),
  };
}

/** Decides who a request is from, and what they may do. */
@Injectable()
export class Gatekeeper {
  private readonly clientRates: Rates;
  private readonly keyRates: Rates;
  private readonly allowNetworks: Network[];

  constructor(
    private readonly settings: Settings,
    private readonly keyring: Keyring,
    private readonly authenticator: Authenticator,
  ) {
    this.clientRates = ratesOf(settings, 1);
    this.keyRates = ratesOf(settings, settings.keyRateFactor);
    this.allowNetworks = settings.allowNetworks.map((cidr) => parseNetwork(cidr)!);
  }

  /** The caller, unless a rate limit keeps it out. A wrong key is refused even where none is needed. */
  async callerOf(credentials: RequestCredentials, rule: AccessRule): Promise<Caller> {
    const client = clientOf(credentials.address);
    const holder = await this.holderOf(credentials, client);
    const { actor } = holder;
    const teams = this.keyring.teamsOf(holder);
    const granted = this.scopesOf(holder, teams);
    const isTrusted = actor.kind === 'key' || granted.length > 0;
    const meter = granted.includes('admin') ? undefined : this.meterFor(actor, isTrusted, client);
    meter?.enter(rule === 'submit' ? 'write' : 'read');
    return new Caller(actor, [...ANONYMOUS_SCOPES[this.settings.access], ...granted], {
      isTrusted,
      teams,
      groups: holder.groups,
      isReadOnly: granted.every((scope) => scope === 'read'),
      ownedPort: holder.port,
      client,
      reach: this.reachOf(isTrusted, credentials),
      meter,
      keyHasEnded: () =>
        holder.hasEnded?.() ||
        this.keyring.hasEnded(holder) ||
        this.keyring.teamsOf(holder).join() !== teams.join(),
    });
  }

  private async holderOf({ authorization, cookie }: RequestCredentials, client: string): Promise<KeyHolder> {
    if (authorization !== undefined) return this.authenticator.byHeader(authorization, client);
    return cookie === undefined
      ? ANONYMOUS
      : ((await this.authenticator.byCookie(cookie, client)) ?? ANONYMOUS);
  }

  /** What the operator gave a holder, beyond what anyone may do. */
  private scopesOf({ scopes, groups }: KeyHolder, teams: readonly string[]): readonly Scope[] {
    if (!groups) return scopes;
    const { adminGroups, userGroups } = this.settings;
    const isIn = (listed: string[]) => listed.some((group) => groups.includes(group));
    if (isIn(adminGroups)) return ['admin'];
    return teams.length > 0 || userGroups.includes('*') || isIn(userGroups) ? USER_SCOPES : [];
  }

  /** Outsiders may not name an internal address: we would send requests to it, and the report would show its open ports. */
  private reachOf(isTrusted: boolean, { address = '', isForwarded }: RequestCredentials): Zone {
    return isTrusted || (!isForwarded && isInside(address, this.allowNetworks)) ? 'loopback' : 'public';
  }

  private meterFor(actor: Actor, isTrusted: boolean, client: string): Meter {
    return isTrusted && 'id' in actor
      ? new Meter(this.keyRates, actor.id)
      : new Meter(this.clientRates, client);
  }
}

/** Who an address counts as. One subscriber gets a whole IPv6 /64 (RFC 6177), so that is one client. */
export function clientOf(address = ''): string {
  if (isIPv4(address)) return address;
  const parsed = parsePeerAddress(address);
  if (!parsed) return 'unknown';
  if (!(parsed instanceof ipaddr.IPv6)) return parsed.toString();
  return `${new ipaddr.IPv6([...parsed.parts.slice(0, 4), 0, 0, 0, 0]).toString()}/64`;
}

/** Whether a caller at this address is on the registry's own machine, or on a network that may be crawled. */
export function isInside(address: string, allowNetworks: readonly Network[]): boolean {
  const parsed = parsePeerAddress(address);
  return (
    parsed !== undefined && (parsed.range() === 'loopback' || isInNetworks(parsed.toString(), allowNetworks))
  );
}

function parsePeerAddress(address: string) {
  // Some proxies add the port.
  const bare = address.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}
