import { isIP } from 'node:net';
import { z } from 'zod';
import { Secret } from '../secret.js';
import { isNetwork, listOf, type Setting, url, wholeNumber } from '../setting.js';

function isDnsServer(text: string): boolean {
  const address = /^\[(?<v6>.+)\](:\d{1,5})?$|^(?<v4>[^:]+):\d{1,5}$/.exec(text)?.groups;
  return isIP(address?.v6 ?? address?.v4 ?? text) !== 0;
}

export const outboundSettings = {
  allowNetworks: {
    name: 'ROLLCALL_ALLOW_NETWORKS',
    schema: listOf(isNetwork, 'CIDRs such as 10.0.0.0/8'),
    default: 'none',
    about: 'Comma-separated CIDRs that may be crawled besides public addresses.',
  },
  dnsServers: {
    name: 'ROLLCALL_DNS_SERVERS',
    schema: listOf(isDnsServer, 'IP addresses, each with an optional port'),
    default: "the system's",
    about: 'Comma-separated `address[:port]`.',
  },
  hostRequestsPerSecond: {
    name: 'ROLLCALL_HOST_REQUESTS_PER_SECOND',
    schema: z.coerce.number({ error: 'must be a number' }).positive({ error: 'must be above 0' }).optional(),
    default: '2; 20 inside allowed networks',
    about: 'For each host, over all workers, with bursts of 10.',
  },
  checkIntervalSeconds: {
    name: 'ROLLCALL_CHECK_INTERVAL_SECONDS',
    schema: wholeNumber(1, 31_536_000).default(900),
    default: '900',
    about: 'How often a working agent is checked.',
  },
  policyFile: {
    name: 'ROLLCALL_POLICY_FILE',
    schema: z.string().optional(),
    default: 'none',
    about:
      'A YAML or JSON file of rules for URL prefixes: rate, interval, robots.txt, credentials, test messages.',
  },
  proxyUrl: {
    name: 'ROLLCALL_PROXY_URL',
    schema: url(/^https?:$/, 'http://proxy.example:3128')
      .transform((text) => new Secret(text))
      .optional(),
    default: 'none',
    about: 'A forward proxy for outbound requests. `HTTP_PROXY` and `HTTPS_PROXY` are ignored.',
  },
  noProxy: {
    name: 'ROLLCALL_NO_PROXY',
    schema: listOf(
      (item) => isNetwork(item) || isIP(item) !== 0 || /^(\*?\.)?[\w-][\w.-]*$/.test(item),
      'host names, addresses and CIDRs, without ports',
    ),
    default: 'none',
    about:
      'Comma-separated names (with their subdomains), addresses and CIDRs that are reached without the proxy.',
  },
  recrawlIntervalSeconds: {
    name: 'ROLLCALL_RECRAWL_INTERVAL_SECONDS',
    schema: wholeNumber(1, 31_536_000).default(86_400),
    default: '86400',
    about:
      'How often a site that has agents is crawled for new ones. Other sites wait 2 to 32 times as long.',
  },
} satisfies Record<string, Setting>;
