import { NestFactory } from '@nestjs/core';
import type { NestNodeApplication } from '@nestjs/platform-node';
import type { RunningService } from '@app/base';
import type { Settings } from '@app/config';
import { IndexFollower } from '@app/search';
import { ApiModule } from './api.module.js';
import { createAdapter, limitUnsentReplies } from './http/server.js';

/** Room in the URL for the longest search text in any script: a character takes up to 9 bytes once encoded. */
export const MAX_HEADER_BYTES = 96 * 1024;
/** Longer than the minute for which proxies commonly keep a connection, so that none sends on one as we close it. */
const KEEP_ALIVE_MS = 65_000;

export async function startApi(settings: Settings): Promise<RunningService & { app: NestNodeApplication }> {
  const adapter = createAdapter(settings);
  const app = await NestFactory.create<NestNodeApplication>(ApiModule.forRoot(settings), adapter, {
    // Routes read their own bodies, after the guard and each to its own limit.
    bodyParser: false,
    abortOnError: false,
  });
  // The adapter passes no options to its server, which reads these anew for each connection.
  Object.assign(app.getHttpServer(), { maxHeaderSize: MAX_HEADER_BYTES, keepAliveTimeout: KEEP_ALIVE_MS });
  limitUnsentReplies(app.getHttpServer());
  await app.listen(settings.port, settings.host);
  await app.get(IndexFollower).loaded;
  return { app, url: await app.getUrl(), close: () => app.close() };
}
