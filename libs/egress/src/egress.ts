import { existsSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { type OwnCluster, Policy, type Settings, VERSION } from '@app/config';
import { Credentials, secretsOfPod } from './credentials.js';
import type { OutboundRequest, Outcome, Visit, VisitOptions, Zone } from './exchange.js';
import { Guard } from './guard/guard.js';
import { ForwardProxy, type ProxyOptions } from './guard/proxy.js';
import { createResolver, createTxtResolver, type Resolver, type TxtResolver } from './guard/resolver.js';
import { vetUrl } from './guard/url.js';
import { ACCEPT_ENCODING } from './http/body.js';
import type { Pace } from './pacing/budget.js';
import { Refusals } from './pacing/pauses.js';
import { MemoryPacing, type PacingStore } from './pacing/store.js';
import { EgressPolicy, type RobotsOverride, type HostRates } from './policy.js';
import { RobotsCache } from './robots/robots.js';
import { PRODUCT_TOKEN } from './robots/robots-rules.js';
import { type VisitContext, GuardedVisit } from './visit.js';

export const TIMEOUT_MS = 10_000;

/** Left by Docker and by Podman. */
const CONTAINER_MARKERS = ['/.dockerenv', '/run/.containerenv'];
const TOKEN_PATIENCE_MS = 5000;

export interface EgressOptions {
  /** CIDRs that may be reached besides public addresses. */
  allowNetworks: readonly string[];
  /** Default `Rollcall`. */
  userAgent?: string;
  /** `address[:port]` of each DNS server. Default: the system's. */
  dnsServers?: readonly string[];
  /** Replaces DNS and the hosts file. */
  resolver?: Resolver;
  /** Where budgets and pauses are kept. Default: in this process's memory. */
  pacing?: PacingStore;
  /** Default: 2 requests a second to a public host, and no limit inside the allowed networks. */
  rates?: HostRates;
  /** The policy file. Default: no rules. */
  policy?: Policy;
  /** The cluster that this process runs in. Default: none. */
  cluster?: OwnCluster;
  /** Whether an owner has overridden robots.txt at a URL. Default: nowhere. */
  overridesRobots?: RobotsOverride;
  /** Tells the operator that credentials could not be had. */
  warn?: (message: string) => void;
  /** Default: none, whatever the environment says. */
  proxy?: ProxyOptions;
  /** The time that one fetch may spend on the network, redirects included. Default 10,000 ms. */
  timeoutMs?: number;
  /** The oldest robots.txt that a submission, or any refusal, may rest on. Default 60,000 ms. */
  robotsFreshMs?: number;
  /** Whether a refusal of loopback explains that it is the container's own. Default: detected. */
  inContainer?: boolean;
  /** The only certificate authorities to trust, in PEM. Default: Node's, with `NODE_EXTRA_CA_CERTS`. */
  ca?: string;
  /** The clock that ages robots.txt and tokens, in ms. */
  now?: () => number;
}

export const userAgentOf = ({ publicUrl }: Settings): string =>
  `${PRODUCT_TOKEN}/${VERSION} (A2A agent registry${publicUrl ? `; +${publicUrl}/crawler` : ''})`;

export const ratesOf = ({ hostRequestsPerSecond }: Settings): HostRates => ({
  public: hostRequestsPerSecond ?? 2,
  inside: hostRequestsPerSecond ?? 20,
});

export const egressOptionsOf = (settings: Settings): EgressOptions => ({
  allowNetworks: settings.allowNetworks,
  dnsServers: settings.dnsServers,
  userAgent: userAgentOf(settings),
  rates: ratesOf(settings),
  robotsFreshMs: Math.min(60, settings.checkIntervalSeconds) * 1000,
  policy: settings.policy,
  cluster: settings.cluster,
  proxy: settings.proxyUrl && { url: settings.proxyUrl.reveal(), except: settings.noProxy },
});

/** The only way out to the network. One instance serves a whole process. */
export class Egress {
  /** Asks the configured DNS servers. */
  readonly resolveTxt: TxtResolver;
  private readonly context: VisitContext;

  constructor({
    allowNetworks,
    userAgent = PRODUCT_TOKEN,
    dnsServers,
    resolver = createResolver({ servers: dnsServers, intranet: allowNetworks.length > 0 }),
    pacing = new MemoryPacing(),
    rates = { public: 2, inside: Infinity },
    policy = new Policy(),
    cluster,
    overridesRobots,
    warn,
    proxy,
    timeoutMs = TIMEOUT_MS,
    robotsFreshMs = 60_000,
    inContainer = CONTAINER_MARKERS.some(existsSync) || 'KUBERNETES_SERVICE_HOST' in process.env,
    ca,
    now = Date.now,
  }: EgressOptions) {
    this.resolveTxt = createTxtResolver(dnsServers);
    const forCredentials = { fetch: (request: OutboundRequest) => this.fetchToken(request), now, warn, ca };
    this.context = {
      guard: new Guard({ allowNetworks, resolver, inContainer, proxy: proxy && new ForwardProxy(proxy) }),
      pacing,
      refusals: new Refusals(),
      policy: new EgressPolicy(policy, rates, overridesRobots, forCredentials),
      pod: cluster && {
        origin: cluster.origin,
        credentials: new Credentials(secretsOfPod(cluster.accountDir), forCredentials),
      },
      robots: new RobotsCache(robotsFreshMs, now),
      secureContext: createSecureContext({ ca }),
      http2Origins: new LRUCache({ max: 10_000 }),
      defaultHeaders: { 'user-agent': userAgent, 'accept-encoding': ACCEPT_ENCODING },
      timeoutMs,
    };
  }

  /** The budget that a request to this URL draws on. */
  paceOf(url: string, zone: Zone): Pace {
    const target = vetUrl(url);
    return this.context.policy.paceOf(target.ok ? target : { url, host: '' }, zone);
  }

  /** From now on, no request goes to a URL that the test picks out. It replaces any earlier test. */
  block(isBlocked: (url: string) => boolean): void {
    this.context.isBlocked = isBlocked;
  }

  visit(options: VisitOptions): Visit {
    return new GuardedVisit(this.context, options);
  }

  /** Many visits wait for one token, so it has a visit of its own, which does not end with the one that asked. */
  private fetchToken(request: OutboundRequest): Promise<Outcome> {
    const visit = this.visit({ lane: 'submission', patienceMs: TOKEN_PATIENCE_MS });
    return visit.fetch(request).finally(() => visit.close());
  }
}
