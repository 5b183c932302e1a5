import { hash } from 'node:crypto';
import { toUri, urn } from './entry.js';
import { type Referral, REGISTRY_TYPE } from './schemas.js';

/** Points to the registry at a base URL. A referral holds the whole address of its search (ARD §5.4). */
export function referralTo({ url, name }: { url: string; name: string | null }): Referral {
  const { host, hostname } = new URL(url);
  return {
    identifier: urn(hostname, 'registry', hash('sha256', url).slice(0, 12)),
    displayName: name ?? host,
    type: REGISTRY_TYPE,
    url: toUri(`${url}/search`),
  };
}
