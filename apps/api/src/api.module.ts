import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, DiscoveryModule } from '@nestjs/core';
import { AccessModule } from '@app/access';
import type { Settings } from '@app/config';
import { DatabaseModule } from '@app/database';
import { QueueModule } from '@app/queue';
import { SearchModule } from '@app/search';
import { A2aModule } from './a2a/a2a.module.js';
import { ArdModule } from './ard/ard.module.js';
import { AccessGuard } from './http/access.guard.js';
import { McpModule } from './mcp/mcp.module.js';
import { MonitoringModule } from './monitoring/monitoring.module.js';
import { DocsController } from './openapi/docs.controller.js';
import { OpenApiController } from './openapi/openapi.controller.js';
import { RestModule } from './rest/rest.module.js';
import { ErrorPageFilter } from './web/error-page.filter.js';
import { WebModule } from './web/web.module.js';

@Module({
  imports: [
    A2aModule,
    AccessModule,
    ArdModule,
    DiscoveryModule,
    McpModule,
    MonitoringModule,
    QueueModule,
    RestModule,
    SearchModule,
    WebModule,
  ],
  controllers: [DocsController, OpenApiController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    { provide: APP_FILTER, useClass: ErrorPageFilter },
  ],
})
export class ApiModule {
  static forRoot(settings: Settings): DynamicModule {
    return { module: ApiModule, imports: [DatabaseModule.forRoot(settings)] };
  }
}
