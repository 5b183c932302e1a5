import { isInternalName, siteOf, vetUrl, type RejectedUrl, type VettedUrl } from '@app/egress';
import type { ProbeTarget } from './target.js';

/** Where an endpoint stands in relation to its card, as far as the two URLs tell. */
export interface Placement extends Pick<VettedUrl, 'ok' | 'url' | 'host' | 'secure'> {
  onOtherSite: boolean;
  /** A name that no public DNS server knows, in a card that anyone can read. */
  internalName: boolean;
}

export function place(target: ProbeTarget): Placement | RejectedUrl {
  const endpoint = vetUrl(target.url);
  if (!endpoint.ok) return endpoint;
  const { url, origin, host, secure } = endpoint;
  return {
    ok: true,
    url,
    host,
    secure,
    onOtherSite: !target.cardUrl.startsWith(`${origin}/`) && !isOnSiteOf(host, target.cardUrl),
    internalName: target.reach === 'public' && isInternalName(host),
  };
}

function isOnSiteOf(host: string, cardUrl: string): boolean {
  const card = vetUrl(cardUrl);
  return card.ok && siteOf(card.host) === siteOf(host);
}
