import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { RobotsOverrides } from '@app/outbound';
import { type InputOf, operation } from '../operation.js';
import { requireOwner } from '../require-owner.js';
import { robots, robotsChoice } from './robots-choice.js';

@Injectable()
export class SetRobots extends operation({
  summary: "Say whether your host's robots.txt binds Rollcall",
  access: 'admin-or-owner',
  audit: true,
  input: z.strictObject({ robots }),
  example: { robots: 'ignore' },
  output: robotsChoice,
}) {
  constructor(private readonly overrides: RobotsOverrides) {
    super();
  }

  protected async handle(input: InputOf<typeof SetRobots>, caller: Caller) {
    const { id, host } = requireOwner(caller);
    await this.overrides.set(id, input.robots === 'ignore');
    return { host, ...input };
  }
}
