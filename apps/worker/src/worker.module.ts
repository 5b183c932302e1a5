import { type DynamicModule, Module } from '@nestjs/common';
import { AccessWorkerModule } from '@app/access';
import type { Settings } from '@app/config';
import { DatabaseModule } from '@app/database';
import { IntakeWorkerModule } from '@app/intake';
import { MonitorWorkerModule } from '@app/monitor';
import { QueueWorkerModule } from '@app/queue';
import { RegistryWorkerModule } from '@app/registry';
import { SearchWorkerModule } from '@app/search';
import { WebhooksWorkerModule } from '@app/webhooks';
import { HeartbeatFile } from './heartbeat-file.js';

@Module({
  imports: [
    AccessWorkerModule,
    IntakeWorkerModule,
    MonitorWorkerModule,
    QueueWorkerModule,
    RegistryWorkerModule,
    SearchWorkerModule,
    WebhooksWorkerModule,
  ],
  providers: [HeartbeatFile],
})
export class WorkerModule {
  static forRoot(settings: Settings): DynamicModule {
    return { module: WorkerModule, imports: [DatabaseModule.forRoot(settings)] };
  }
}
