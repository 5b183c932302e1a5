import { Module } from '@nestjs/common';
import { QueueModule } from '@app/queue';
import { RegistryModule } from '@app/registry';
import { AuditLog } from './audit/audit-log.js';
import { Blocks } from './blocks/blocks.js';
import { Claims } from './claims/claims.js';
import { Ownership } from './claims/ownership.js';
import { Gatekeeper } from './gatekeeper.js';
import { Keyring } from './keys/keyring.js';
import { Keys } from './keys/keys.js';

const exported = [AuditLog, Blocks, Claims, Gatekeeper, Keys];

/** What the api needs of access. The worker wires `ClaimChecks` and `BlockEnforcer` itself. */
@Module({
  imports: [QueueModule, RegistryModule],
  providers: [...exported, Keyring, Ownership],
  exports: exported,
})
export class AccessModule {}
