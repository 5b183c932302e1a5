import { isIP } from 'node:net';
import { isLocalhost, parseUrl } from '@app/base';
import { type AddressClass, classifyAddress } from './address.js';

const MAX_URL_LENGTH = 2048;

/** https://fetch.spec.whatwg.org/#port-blocking */
const BLOCKED_PORTS = new Set([
  0, 1, 7, 9, 11, 13, 15, 17, 19, 20, 21, 22, 23, 25, 37, 42, 43, 53, 69, 77, 79, 87, 95, 101, 102, 103, 104,
  109, 110, 111, 113, 115, 117, 119, 123, 135, 137, 139, 143, 161, 179, 389, 427, 465, 512, 513, 514, 515,
  526, 530, 531, 532, 540, 548, 554, 556, 563, 587, 601, 636, 989, 990, 993, 995, 1719, 1720, 1723, 2049,
  3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679, 6697, 10080,
]);

export interface VettedUrl {
  ok: true;
  /** Normalised: the host in lower case and punycode, with no trailing dot; no default port; no fragment. */
  url: string;
  origin: string;
  /** A name or an address, without port or brackets. */
  host: string;
  port: number;
  secure: boolean;
  /** Path and query. */
  path: string;
}

export interface RejectedUrl {
  ok: false;
  fault: 'malformed' | 'scheme' | 'user-info' | 'port' | 'too-long';
  detail: string;
}

const reject = (fault: RejectedUrl['fault'], detail: string): RejectedUrl => ({ ok: false, fault, detail });
const withoutBrackets = (host: string) => (host.startsWith('[') ? host.slice(1, -1) : host);

/** Parses a URL once, so that the host which is judged is the host which is dialled. */
export function vetUrl(text: string, base?: string): VettedUrl | RejectedUrl {
  const parsed = parseUrl(text, base);
  if (!parsed) return reject('malformed', 'This is not a valid absolute URL.');
  const secure = parsed.protocol === 'https:';
  if (!secure && parsed.protocol !== 'http:')
    return reject('scheme', 'Only http and https URLs can be fetched.');
  if (parsed.username || parsed.password)
    return reject('user-info', 'A URL must not hold a user name or password.');

  if (parsed.hostname.endsWith('.')) parsed.hostname = parsed.hostname.slice(0, -1);
  const host = withoutBrackets(parsed.hostname);
  if (host.length > 253 || /^\.|\.\.|\.$/.test(host))
    return reject('malformed', 'The host name is not valid.');

  const port = Number(parsed.port || (secure ? 443 : 80));
  if (BLOCKED_PORTS.has(port)) {
    return reject(
      'port',
      `Port ${port} belongs to another protocol, and the Fetch standard blocks it for HTTP.`,
    );
  }

  const { href, origin } = parsed;
  const fragmentAt = href.indexOf('#');
  const url = fragmentAt < 0 ? href : href.slice(0, fragmentAt);
  if (url.length > MAX_URL_LENGTH) {
    return reject('too-long', `The URL has ${url.length} characters; the limit is ${MAX_URL_LENGTH}.`);
  }
  return { ok: true, url, origin, host, port, secure, path: url.slice(origin.length) };
}

/** Names without a dot, special-use names (RFC 6761, RFC 6762, RFC 8375) and those of cluster networks. */
export const isInternalName = (host: string): boolean =>
  /^[^.:]+$|\.(?:localhost|local|internal|svc|home\.arpa)$/.test(host);

/** What a parsed URL's host shows with no lookup: the class of a literal or `localhost`, else `undefined`. */
export function classifyHost(host: string): AddressClass | undefined {
  if (isLocalhost(host)) return 'loopback';
  const bare = withoutBrackets(host);
  return isIP(bare) ? classifyAddress(bare) : undefined;
}
