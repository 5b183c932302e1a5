import { Module } from '@nestjs/common';
import { AccessModule } from '@app/access';
import { EgressStateModule } from '@app/egress';
import { IntakeModule } from '@app/intake';
import { MonitorModule } from '@app/monitor';
import { QueueModule } from '@app/queue';
import { RegistryModule } from '@app/registry';
import { SearchModule } from '@app/search';
import { WebhooksModule } from '@app/webhooks';
import * as all from './all.js';
import { Reviews } from './review.js';
import { SubmissionReports } from './submissions.js';

const operations = Object.values(all).filter(
  (exported) => typeof exported === 'function' && 'spec' in exported,
);

@Module({
  imports: [
    AccessModule,
    IntakeModule,
    EgressStateModule,
    MonitorModule,
    QueueModule,
    RegistryModule,
    SearchModule,
    WebhooksModule,
  ],
  providers: [...operations, Reviews, SubmissionReports],
  exports: operations,
})
export class OperationsModule {}
