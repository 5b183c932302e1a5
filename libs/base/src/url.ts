import { getDomain } from 'tldts';

/**
 * As `URL.parse`, but only a URL that parses again. Node reads the host `éxn--a` as one that it then refuses, and
 * setting any part of such a URL fails an assertion in native code, which ends the process.
 */
export function parseUrl(text: string, base?: string): URL | null {
  const url = URL.parse(text, base);
  return url && (url.href === text || URL.canParse(url.href)) ? url : null;
}

/** A URL's host, without the brackets of an IPv6 address. */
export const bareHost = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** `host:port`, `grpc://host` or `dns:///host` (https://github.com/grpc/grpc/blob/master/doc/naming.md). */
const GRPC_TARGET =
  /^(grpc:\/\/|dns:(?:\/\/[\w.:]*\/|(?!\d+$)))?([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?(?:\/[!-~]*)?$/i;

/** The `host:port` of a gRPC address that does not say whether to use TLS. */
export function grpcAuthority(written: string): string | undefined {
  const [, scheme, host, port] = GRPC_TARGET.exec(written) ?? [];
  return scheme || port ? `${host}${port ?? ':443'}` : undefined;
}

/** The registrable domain, private suffixes counted. An address, a dotless name or a suffix is its own site. */
export function siteOf(host: string): string {
  return getDomain(host, { allowPrivateDomains: true, extractHostname: false }) ?? host;
}

export const siteAt = (url: string): string => siteOf(new URL(url).hostname);

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));

/** What a verified claim covers: one port of a host, or with null all of them. */
export interface OwnedHost {
  host: string;
  port: number | null;
}

export function isOnHost(text: string, { host, port }: OwnedHost): boolean {
  const url = parseUrl(text);
  return url?.hostname === host && (port === null || port === portOf(url));
}
