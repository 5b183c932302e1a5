import { Injectable } from '@nestjs/common';
import { Sources, sourceSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class GetSource extends operation({
  summary: 'Get a source, and the outcome of its last read',
  access: 'imports',
  ...byId('source'),
  output: sourceSchema,
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetSource>) {
    return this.sources.get(id);
  }
}
