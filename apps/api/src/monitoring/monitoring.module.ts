import { Module } from '@nestjs/common';
import { MonitorModule } from '@app/monitor';
import { OperationsModule } from '@app/operations';
import { QueueModule } from '@app/queue';
import { RegistryModule } from '@app/registry';
import { SearchModule } from '@app/search';
import { AgentMetricsController } from './agent-metrics.controller.js';
import { HealthController } from './health.controller.js';
import { Metrics, MetricsController } from './metrics.controller.js';

@Module({
  imports: [MonitorModule, OperationsModule, QueueModule, RegistryModule, SearchModule],
  controllers: [AgentMetricsController, HealthController, MetricsController],
  providers: [Metrics],
})
export class MonitoringModule {}
