import { lookup, NODATA, NOTFOUND, Resolver as DnsClient } from 'node:dns/promises';
import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { isLocalhost } from './url.js';

/** A name's addresses, best first. It has none, or the promise rejects, when the lookup fails. */
export type Resolver = (name: string) => Promise<readonly string[]>;

export interface ResolverOptions {
  /** `address[:port]` of each server to ask. Default: the system's. */
  servers?: readonly string[];
  /** Whether names that DNS does not know are tried with the system's search domains, as intranets expect. */
  intranet: boolean;
  hostsFile?: string;
}

const HOSTS_FILE =
  process.platform === 'win32' ? String.raw`C:\Windows\System32\drivers\etc\hosts` : '/etc/hosts';
const HOSTS_MAX_AGE_MS = 5000;

const isTimeout = ({ code }: NodeJS.ErrnoException) => code === 'ETIMEOUT';

function parseHosts(text: string): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  for (const line of text.toLowerCase().split('\n')) {
    const [address = '', ...names] = line.replace(/#.*/, '').trim().split(/\s+/);
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  return hosts;
}

function dnsClient(servers: readonly string[]): DnsClient {
  const dns = new DnsClient({ timeout: 1500, tries: 2 });
  if (servers.length > 0) dns.setServers(servers);
  return dns;
}

/** A name's TXT records, each joined from its strings. `undefined` means that DNS gave no answer either way. */
export type TxtResolver = (name: string) => Promise<string[] | undefined>;

export function createTxtResolver(servers: readonly string[] = []): TxtResolver {
  const dns = dnsClient(servers);
  return (name) =>
    dns.resolveTxt(name).then(
      (records) => records.map((strings) => strings.join('')),
      ({ code }: NodeJS.ErrnoException) => (code === NOTFOUND || code === NODATA ? [] : undefined),
    );
}

/**
 * Asks DNS through c-ares. The system's own resolver runs on a pool of four threads, where a few
 * names that never answer would hold up all others, so it is only the last resort.
 */
export function createResolver({
  servers = [],
  intranet,
  hostsFile = HOSTS_FILE,
}: ResolverOptions): Resolver {
  const dns = dnsClient(servers);
  const asksSystem = intranet && servers.length === 0;
  let hosts: { entries: Promise<Map<string, string[]>>; readAt: number } | undefined;

  function hostsEntries() {
    if (!hosts || performance.now() - hosts.readAt > HOSTS_MAX_AGE_MS) {
      hosts = {
        entries: readFile(hostsFile, 'utf8').then(parseHosts, () => new Map()),
        readAt: performance.now(),
      };
    }
    return hosts.entries;
  }

  return async (name) => {
    if (isLocalhost(name)) return ['127.0.0.1', '::1'];
    if (name.endsWith('.invalid')) return []; // RFC 6761 §6.4
    const listed = (await hostsEntries()).get(name);
    if (listed) return listed;

    const answers = await Promise.allSettled([dns.resolve4(name), dns.resolve6(name)]);
    const addresses = answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
    const timedOut = answers.some(
      (answer) => answer.status === 'rejected' && isTimeout(answer.reason as NodeJS.ErrnoException),
    );
    if (addresses.length > 0 || timedOut || !asksSystem) return addresses;
    return (await lookup(name, { all: true, order: 'ipv4first' })).map(({ address }) => address);
  };
}
