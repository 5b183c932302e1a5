import { Module } from '@nestjs/common';
import { AgentReader } from './agent-reader.js';
import { HistoryReader } from './history-reader.js';
import { Moderation } from './moderation.js';
import { Registry } from './registry.js';
import { VersionReader } from './version-reader.js';

const providers = [AgentReader, HistoryReader, Moderation, Registry, VersionReader];

@Module({ providers, exports: providers })
export class RegistryModule {}
