import { Module } from '@nestjs/common';
import { AgentReader } from './agent-reader.js';
import { AgentSummaries } from './agent-summaries.js';
import { CensusReader, TakeCensus } from './census.js';
import { EventFeed } from './events/event-feed.js';
import { HiddenPlaces } from './hidden-places.js';
import { HistoryReader } from './history-store.js';
import { Moderation } from './moderation.js';
import { PushedCards } from './pushed-cards.js';
import { Registry } from './registry.js';
import { VersionReader } from './version-reader.js';

const providers = [
  AgentReader,
  AgentSummaries,
  CensusReader,
  EventFeed,
  HiddenPlaces,
  HistoryReader,
  Moderation,
  PushedCards,
  Registry,
  VersionReader,
];

@Module({ providers, exports: providers })
export class RegistryModule {}

@Module({ imports: [RegistryModule], providers: [TakeCensus] })
export class RegistryWorkerModule {}
