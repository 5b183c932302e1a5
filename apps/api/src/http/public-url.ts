import type { IncomingMessage } from 'node:http';
import type { Settings } from '@app/config';

/**
 * The address by which this caller knows the registry, without a trailing slash. `Host` can be trusted
 * this far because requests under a foreign name are refused before any route sees them.
 */
export function publicUrlOf({ headers }: IncomingMessage, { publicUrl }: Settings): string {
  return publicUrl ?? new URL(`http://${headers.host ?? 'localhost'}`).origin;
}

/** What goes before each of our own paths, where a proxy serves the registry under one of its own. */
export function basePathOf({ publicUrl }: Settings): string {
  return publicUrl ? new URL(publicUrl).pathname.replace(/\/$/, '') : '';
}
