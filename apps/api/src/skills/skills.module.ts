import { Module } from '@nestjs/common';
import { OperationsModule } from '@app/operations';
import { Skills } from './skills.js';

@Module({ imports: [OperationsModule], providers: [Skills], exports: [Skills] })
export class SkillsModule {}
