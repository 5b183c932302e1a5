import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Queues } from './queues.js';
import { WorkRunner } from './work-runner.js';
import { BacklogDepths, Stalls } from './work-status.js';

const providers = [BacklogDepths, Queues, Stalls];

@Module({ providers, exports: providers })
export class QueueModule {}

/** Runs the backlogs, chores and loops that the other modules' providers declare. */
@Module({ imports: [DiscoveryModule, QueueModule], providers: [WorkRunner] })
export class QueueWorkerModule {}
