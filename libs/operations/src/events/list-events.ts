import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { EventFeed, eventSchema } from '@app/events';
import { type InputOf, operation } from '../operation.js';
import { pageOf } from '../paging.js';
import { limit } from '../parameters.js';
import { feedCursor, resolveCursor } from './cursor.js';

@Injectable()
export class ListEvents extends operation({
  summary: 'Read changes to agents in commit order; as a stream with `Accept: text/event-stream`',
  access: 'read',
  input: z.strictObject({ cursor: feedCursor, limit }),
  example: { cursor: '0', limit: 100 },
  output: pageOf(eventSchema).extend({
    total: z.int().describe('How many events follow the cursor.'),
    nextCursor: z.string().describe('Always present: pass it as `cursor` to get what follows, now or later.'),
  }),
}) {
  constructor(private readonly feed: EventFeed) {
    super();
  }

  protected async handle({ cursor, limit }: InputOf<typeof ListEvents>) {
    return this.feed.page(await resolveCursor(cursor, this.feed), limit);
  }
}
