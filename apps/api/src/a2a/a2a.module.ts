import { Module } from '@nestjs/common';
import { RecentTasks } from '@app/tasks';
import { SkillsModule } from '../skills/skills.module.js';
import { A2aController } from './a2a.controller.js';
import { CardController } from './card.controller.js';
import { OwnCard } from './own-card.js';

@Module({
  imports: [SkillsModule],
  controllers: [A2aController, CardController],
  providers: [OwnCard, RecentTasks],
})
export class A2aModule {}
