import { Global, Module } from '@nestjs/common';
import { Settings } from '@app/config';
import { Egress, EgressModule } from '@app/egress';
import { Inspector } from '@app/inspect';
import { Prober } from '@app/probe';
import { QueueModule } from '@app/queue';
import { PushedCards, RegistryModule } from '@app/registry';
import { CheckProgress } from './check-progress.js';
import { Heartbeat } from './heartbeat.js';
import { OutageWatch } from './outage-watch.js';
import { Rechecks } from './rechecks.js';
import { TestMessageSender } from './test-message-sender.js';
import { TestMessages, TestResults } from './test-messages.js';

@Module({ providers: [CheckProgress, TestMessages], exports: [CheckProgress, TestMessages] })
export class MonitorModule {}

const inspector = {
  provide: Inspector,
  inject: [Egress, OutageWatch, Settings, TestResults, PushedCards],
  useFactory: (
    egress: Egress,
    outages: OutageWatch,
    { checkIntervalSeconds, cardsPerSite, trustedKeys }: Settings,
    { recent }: TestResults,
    pushed: PushedCards,
  ) => {
    const shareMs = (checkIntervalSeconds * 1000) / 2;
    const isOwnOutage = (since: number) => outages.isOwnOutage(since);
    const prober = new Prober({ shareMs, testResults: recent });
    const pushedCardAt = (cardUrl: string) => pushed.toCheck(cardUrl);
    return new Inspector({
      egress,
      prober,
      shareMs,
      isOwnOutage,
      pushedCardAt,
      limits: { cardsPerSite },
      trustedKeys,
    });
  },
};

/** Provides a worker's one `Inspector`, so that its crawls and its rechecks share probes and know of the same outages. */
@Global()
@Module({
  imports: [EgressModule, RegistryModule],
  providers: [inspector, OutageWatch, TestResults],
  exports: [Inspector, OutageWatch],
})
class InspectorModule {}

@Module({
  imports: [InspectorModule, MonitorModule, EgressModule, QueueModule, RegistryModule],
  providers: [Heartbeat, Rechecks, TestMessageSender],
})
export class MonitorWorkerModule {}
