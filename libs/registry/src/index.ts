export { admissionRules } from './admission.js';
export { type Agent, agentSchema, type Health, visibilitySchema } from './agent.js';
export { AgentReader, type AgentStatus, type HealthCursor } from './agent-reader.js';
export {
  AgentSummaries,
  type AgentSummary,
  agentSummarySchema,
  type SummaryGroup,
  summaryGroupSchema,
} from './agent-summaries.js';
export {
  ALL_SEEING,
  type Audience,
  audienceOf,
  callerIn,
  EVERYONE,
  seenBy,
  sees,
  seesAll,
  type Viewer,
  viewerOf,
} from './audience.js';
export { BLOCK_KINDS, type BlockSubject, readBlocklist } from './blocklist.js';
export { callsOf, isAsDeclared, renderAgent, renderingOf, seenFrom } from './calling.js';
export { CensusReader, daySchema, failureCountSchema, faultSchema, TakeCensus } from './census.js';
export type { Check, KnownAgent, LeasedAgent } from './check.js';
export { churnRules } from './churn.js';
export { type CheckOutcome, CHECKS_COUNTER } from './counters.js';
export { CURSOR_PATTERN, FEED_START, idOf as eventIdAt, isCursorExpired } from './events/cursor.js';
export {
  type AgentEvent,
  type EventFilter,
  EVENTS_CHANNEL,
  eventSchema,
  type EventType,
  eventTypeSchema,
} from './events/event.js';
export { EventFeed, type FeedEntry, MAX_EVENTS_COUNTED, WHOLE_FEED } from './events/event-feed.js';
export { dropTeamFromEvents, HEAD as FEED_HEAD } from './events/event-store.js';
export { mayBeAsleep, registryReasons } from './health-record.js';
export { type HiddenFrom, HiddenPlaces } from './hidden-places.js';
export { HistoryReader } from './history-store.js';
export { NO_ANNOTATIONS, previewAgent, shownAnnotations } from './listing.js';
export { Moderation } from './moderation.js';
export { PushedCards } from './pushed-cards.js';
export { EVERY_TEAM, type LabelGrant, mayLabel, NO_LABELS, successorInvalid } from './patch.js';
export { redirectRules } from './redirects.js';
export { Registry } from './registry.js';
export { RegistryModule, RegistryWorkerModule } from './registry.module.js';
export { agentIsAlias, agentNotFound, LASTING_REMOVALS } from './removal.js';
export { reviewFinding, reviewRules } from './review.js';
export { backOffMs, intervalMsOf } from './schedule.js';
export { dropTeamFromWork, isLeftToHost, type OwnerFilter, readTeams, type Team, TeamList } from './teams.js';
export { VersionReader } from './version-reader.js';
