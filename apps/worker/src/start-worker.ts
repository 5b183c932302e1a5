import type { INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { RunningService } from '@app/base';
import type { Settings } from '@app/config';
import { WorkerModule } from './worker.module.js';

export async function startWorker(
  settings: Settings,
): Promise<RunningService & { app: INestApplicationContext }> {
  const app = await NestFactory.createApplicationContext(WorkerModule.forRoot(settings), {
    abortOnError: false,
  });
  return { app, close: () => app.close() };
}
