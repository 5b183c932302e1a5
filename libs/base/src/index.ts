export { QuietLog, repeat } from './background.js';
export { BRIEF_CACHE_MS, cachedBriefly } from './cached.js';
export { callInWords } from './call-words.js';
export { describeEvent, REMOVAL_REASONS, whatHappened } from './event-words.js';
export { keepHeapSmall } from './heap.js';
export {
  type Address,
  isInAny,
  isInNetworks,
  isLocalhost,
  type Network,
  parseAddress,
  parseNetwork,
  ProxyExceptions,
} from './networks.js';
export {
  labelList,
  labelRecord,
  type Labels,
  labelsFromText,
  labelsSchema,
  mergeLabels,
  wantedLabels,
} from './labels.js';
export { domains, host, list, reviews, statuses, teamName, teamNames } from './parameters.js';
export { notFound, Problem, type ProblemDocument, problemSchema } from './problem.js';
export { retryAfterMs } from './retry-after.js';
export { runService, type RunningService } from './run-service.js';
export { SettingsError } from './settings-error.js';
export {
  isWorking,
  NOT_WORKING_STATUSES,
  reviewSchema,
  type Status,
  STATUSES,
  statusSchema,
  WORKING_STATUSES,
} from './status.js';
export {
  count,
  counted,
  DAY_MS,
  DAY_SECONDS,
  duration,
  expectedTime,
  HOUR_MS,
  HOUR_SECONDS,
  MIB,
  MINUTE_MS,
  MINUTE_SECONDS,
  relativeTime,
} from './units.js';
export {
  bareHost,
  grpcAuthority,
  isOnHost,
  type OwnedHost,
  parseUrl,
  portOf,
  siteAt,
  siteOf,
} from './url.js';
