import { hash } from 'node:crypto';
import type { NodeRequest, NodeResponse } from '@nestjs/platform-node';
import { fresh } from 'fresh';

/** Sends JSON with an ETag, or 304 to a caller who has it already. */
export function sendCacheable(
  request: NodeRequest,
  response: NodeResponse,
  value: object,
  cacheControl: string,
): void {
  const body = JSON.stringify(value);
  response.set({ 'cache-control': cacheControl, etag: `"${hash('sha256', body, 'base64url')}"` });
  if (fresh(request.headers, response)) response.status(304).end();
  else response.type('application/json').send(body);
}
