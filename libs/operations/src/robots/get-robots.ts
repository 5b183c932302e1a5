import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { RobotsOverrides } from '@app/outbound';
import { type InputOf, operation } from '../operation.js';
import { requireOwner } from '../require-owner.js';
import { robotsChoice } from './robots-choice.js';

@Injectable()
export class GetRobots extends operation({
  summary: "Read whether you have overridden your host's robots.txt",
  access: 'admin-or-owner',
  input: z.strictObject({}),
  output: robotsChoice,
}) {
  constructor(private readonly overrides: RobotsOverrides) {
    super();
  }

  protected async handle(_input: InputOf<typeof GetRobots>, caller: Caller) {
    const { id, host } = requireOwner(caller);
    return { host, robots: (await this.overrides.has(id)) ? 'ignore' : 'obey' } as const;
  }
}
