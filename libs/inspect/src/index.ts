export { cardReasons, inspectRules } from './card-failure.js';
export { type CheckMemory, type ProbedInterfaces, withFullReadNext } from './check-memory.js';
export type { AgentCheck, InspectionReport } from './inspect-target.js';
export { type InspectOptions, Inspector } from './inspector.js';
export type { AgentToCheck, CardLoss, CheckedDocument, Evidence, Observation } from './observation.js';
export type { PushedCard } from './pushed-card.js';
