import { isIPv4 } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Who an address counts as. One subscriber gets a whole IPv6 /64 (RFC 6177), so that is one client. */
export function clientOf(address = ''): string {
  if (isIPv4(address)) return address;
  // Some proxies add the port.
  const bare = address.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  if (!ipaddr.isValid(bare)) return 'unknown';
  const parsed = ipaddr.process(bare);
  if (!(parsed instanceof ipaddr.IPv6)) return parsed.toString();
  return `${new ipaddr.IPv6([...parsed.parts.slice(0, 4), 0, 0, 0, 0]).toString()}/64`;
}
