import { Logger, Module } from '@nestjs/common';
import { Settings } from '@app/config';
import { Database } from '@app/database';
import { Egress } from '@app/egress';
import { createEgress } from './create-egress.js';
import { RobotsOverrides } from './robots-overrides.js';
import { SharedBudget } from './shared-budget.js';

/** Provides the `Egress` that the settings describe, on the budget that all workers share. */
@Module({
  providers: [
    RobotsOverrides,
    {
      provide: Egress,
      inject: [Settings, Database, RobotsOverrides],
      useFactory: (settings: Settings, database: Database, overrides: RobotsOverrides) =>
        createEgress(settings, {
          budget: new SharedBudget(database),
          overriddenHosts: overrides.hosts,
          warn: (message) => new Logger(Egress.name).warn(message),
        }),
    },
  ],
  exports: [Egress, RobotsOverrides],
})
export class OutboundModule {}
