export { type ApiKeyPlace, apiKeyPlace } from './api-key.js';
export { interfaceSchema, profileSchema, skillSchema } from './card.js';
export type {
  AgentInterface,
  Card,
  CardReading,
  CardRejection,
  InterfaceDeclaration,
  Profile,
  Skill,
} from './card.js';
export { type CardDiff, cardDiffSchema, diffCards } from './diff.js';
export { bySeverity, defineRules, findingSchema } from './finding.js';
export type { Finding, Rule, RuleSet } from './finding.js';
export { canonicalJson, isObject, serialiseCard } from './json.js';
export type { JsonObject } from './json.js';
export { MAX_CARD_BYTES, MAX_CARD_DEPTH, MAX_INTERFACES, MAX_SKILLS } from './limits.js';
export { parseDocument } from './parse.js';
export { declaredInterfaces, readCard } from './read-card.js';
export type { ReadCardOptions } from './read-card.js';
export { renderCard, RENDERINGS } from './render/render-card.js';
export type { Rendering } from './render/render-card.js';
export { cardRules } from './rules/index.js';
export { oneLine, quote, shorten, storable } from './text.js';
