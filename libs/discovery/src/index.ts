export {
  type Absence,
  type CardDocument,
  CardReader,
  cardRequest,
  type Hit,
  locate,
  urlsReadOf,
} from './card-reader.js';
export {
  agentKey,
  baseUrlOf,
  CARD_PATH,
  isInline,
  isPushed,
  LEGACY_CARD_PATH,
  namesOf,
  pushedUrl,
  splitPushed,
  teamOfPushed,
} from './card-url.js';
export { discover, type DiscoveryReport } from './discover.js';
export { ARD_NAMESPACE, type ManifestEntry, readEntries } from './formats/manifest.js';
export { type Limits, limitsOf, MAX_MANIFEST_BYTES } from './limits.js';
export { judgeManifest, type ManifestCopy, manifestRequest, parseManifest } from './manifest-copy.js';
export {
  type FetchRecord,
  fetchRecordSchema,
  isMeantAsCard,
  type Miss,
  missOfFailure,
  type MissReason,
  retryAfterOf,
} from './miss.js';
export { inCurrentSpelling, type Provenance, provenanceAt, provenanceSchema } from './provenance.js';
export { discoveryRules } from './rules.js';
export { MAX_TARGET_LENGTH, parseTarget, storedTarget, type Target } from './target.js';
export type { CardSearch, Walk } from './walk.js';
