import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Sources } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteSource extends operation({
  summary: 'Delete a source; the agents that it listed stay',
  access: 'imports',
  audit: true,
  ...byId('source'),
  output: z.void(),
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteSource>) {
    return this.sources.delete(id);
  }
}
