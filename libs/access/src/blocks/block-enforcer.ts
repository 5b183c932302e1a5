import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Database, Notifications } from '@app/database';
import { Egress } from '@app/egress';
import { readBlocklist } from '@app/registry';
import { Mirror } from '../mirror.js';

/** Keeps a worker from sending any request to what is blocked, whichever card, redirect or lead names it. */
@Injectable()
export class BlockEnforcer implements OnModuleInit, OnModuleDestroy {
  private readonly mirror: Mirror;

  constructor(database: Database, notifications: Notifications, egress: Egress) {
    this.mirror = new Mirror(database, notifications, 'rollcall_blocks', async () => {
      const blocks = await readBlocklist(database);
      egress.block((url) => blocks.covers(url));
    });
  }

  onModuleInit(): Promise<void> {
    return this.mirror.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.mirror.stop();
  }
}
