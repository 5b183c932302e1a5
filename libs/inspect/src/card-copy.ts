import { hash } from 'node:crypto';
import { locate, type Hit } from '@app/discovery';
import type { Reply } from '@app/egress';
import { cacheStateOf, isSameCacheState } from './caching.js';
import type { CardCopy } from './check-memory.js';

/** 132 bits of SHA-256. */
const digestOf = (bytes: Buffer) => hash('sha256', bytes, 'base64url').slice(0, 22);

export function copyOf({ document, reply }: Hit, now: number): CardCopy {
  const { bytes, card, zone, servedFrom } = document;
  const cache = cacheStateOf(reply.headers, now);
  return { digest: digestOf(bytes), hash: card.hash, zone, servedFrom, readAt: now, cache };
}

/**
 * The copy as it stands after a reply that shows the same card in the same place; undefined after any other.
 * On a 200 only the bytes count, since an ETag made from the card's `version` misses edits.
 */
export function confirm(copy: CardCopy, cardUrl: string, reply: Reply, now: number): CardCopy | undefined {
  const notModified = reply.status === 304;
  const isSame = notModified || (reply.status === 200 && digestOf(reply.body) === copy.digest);
  if (!isSame || reply.zone !== copy.zone) return undefined;

  const place = locate(cardUrl, reply);
  if (place.cardUrl !== cardUrl || place.servedFrom !== copy.servedFrom) return undefined;

  const cache = cacheStateOf(reply.headers, now, notModified ? copy.cache : undefined);
  return isSameCacheState(cache, copy.cache) ? copy : { ...copy, cache };
}
