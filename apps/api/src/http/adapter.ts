import type { IncomingMessage } from 'node:http';
import { NodeAdapter } from '@nestjs/platform-node';
import type { Settings } from '@app/config';
import { isInvited, refusalOfForeignRequest } from './same-origin.js';

/** The router's default of 100 is too short for a host name or an ARD identifier. */
const MAX_PARAMETER_CHARS = 2048;

/** Never with credentials: a page must hold a key itself, not borrow its visitor's. */
const INVITED = { origin: true, exposedHeaders: '*', maxAge: 600 };
const UNINVITED = { origin: false };

/** The HTTP server's rules for every request, whether or not a route matches it. */
export function createAdapter({ publicUrl, corsOrigins, trustedProxies }: Settings): NodeAdapter {
  const adapter = new NodeAdapter({
    trustProxy: trustedProxies.length > 0 && trustedProxies,
    maxParamLength: MAX_PARAMETER_CHARS,
  });
  const origins = { publicUrl: publicUrl === undefined ? undefined : new URL(publicUrl), corsOrigins };
  adapter.setOnRequestHook((request, response, done) => {
    response.setHeader('x-content-type-options', 'nosniff');
    done(refusalOfForeignRequest(request, origins));
  });
  if (corsOrigins.length > 0) {
    adapter.enableCors(({ headers }: IncomingMessage, done: (error: null, options: object) => void) =>
      done(null, isInvited(headers.origin, origins) ? INVITED : UNINVITED),
    );
  }
  return adapter;
}
