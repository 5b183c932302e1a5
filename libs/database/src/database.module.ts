import { type DynamicModule, Module } from '@nestjs/common';
import { Settings } from '@app/config';
import { Database } from './database.js';
import { Notifications } from './notifications.js';

/** Makes the settings, and the database that they name, available to every module. */
@Module({})
export class DatabaseModule {
  static forRoot(settings: Settings): DynamicModule {
    return {
      module: DatabaseModule,
      global: true,
      providers: [{ provide: Settings, useValue: settings }, Database, Notifications],
      exports: [Settings, Database, Notifications],
    };
  }
}
