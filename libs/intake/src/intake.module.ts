import { Module } from '@nestjs/common';
import { EgressModule } from '@app/egress';
import { QueueModule } from '@app/queue';
import { RegistryModule } from '@app/registry';
import { Crawler } from './crawler.js';
import { Headroom } from './headroom.js';
import { ImportCrawls } from './imports/import-crawls.js';
import { Imports } from './imports/imports.js';
import { KnownTargets } from './recrawls/known-targets.js';
import { Recrawls } from './recrawls/recrawls.js';
import { RemoveDeparted } from './sources/remove-departed.js';
import { SourceLabels } from './sources/source-labels.js';
import { SourceReads } from './sources/source-reads.js';
import { Sources } from './sources/sources.js';
import { ReportReader } from './submissions/report-reader.js';
import { SubmissionCrawls } from './submissions/submission-crawls.js';
import { Submissions } from './submissions/submissions.js';
import { UnkeyedLimits } from './submissions/unkeyed-limits.js';

const providers = [UnkeyedLimits, Submissions, ReportReader, Imports, Sources, SourceLabels];

@Module({ imports: [QueueModule, RegistryModule], providers, exports: providers })
export class IntakeModule {}

@Module({
  imports: [IntakeModule, EgressModule, QueueModule, RegistryModule],
  providers: [
    Crawler,
    SubmissionCrawls,
    Headroom,
    ImportCrawls,
    KnownTargets,
    Recrawls,
    RemoveDeparted,
    SourceReads,
  ],
})
export class IntakeWorkerModule {}
