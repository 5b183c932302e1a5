export * from './all.js';
export { RULE_GROUPS } from './catalogue.js';
export type { Call, OperationSpec } from './operation.js';
export { OperationsModule } from './operations.module.js';
export { numeric } from './parameters.js';
export { parseInput } from './parse-input.js';
export type { EventSubscription } from './events/follow-events.js';
