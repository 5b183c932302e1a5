import { Module } from '@nestjs/common';
import { CheckProgress } from './check-progress.js';
import { HostLines } from './host-lines.js';

/** What the api reads of monitoring. The worker wires `Rechecks` itself. */
@Module({ providers: [CheckProgress, HostLines], exports: [CheckProgress, HostLines] })
export class MonitorModule {}
