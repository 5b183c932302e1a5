import { appendFileSync } from 'node:fs';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '@app/config';

export const BEAT_MS = 1000;

/**
 * Keeps putting a file back, for a supervisor that deletes it: if it is still missing at the next look, the event
 * loop is stuck. It asks nothing of Postgres or Redis, since restarting a worker would not bring those back.
 */
@Injectable()
export class HeartbeatFile implements OnApplicationBootstrap, OnApplicationShutdown {
  private timer?: NodeJS.Timeout;

  constructor(private readonly settings: Settings) {}

  onApplicationBootstrap(): void {
    const { heartbeatFile } = this.settings;
    if (heartbeatFile === undefined) return;
    // Synchronous, so that a busy thread pool cannot delay it.
    const beat = () => appendFileSync(heartbeatFile, '');
    beat();
    this.timer = setInterval(beat, BEAT_MS);
  }

  onApplicationShutdown(): void {
    clearInterval(this.timer);
  }
}
