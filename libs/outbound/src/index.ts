export { createEgress, ratesOf, userAgentOf } from './create-egress.js';
export { OutboundModule } from './outbound.module.js';
export { RobotsOverrides } from './robots-overrides.js';
export { snapshot, SNAPSHOT_AGE_MS } from './snapshot.js';
