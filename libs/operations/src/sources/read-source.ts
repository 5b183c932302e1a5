import { Injectable } from '@nestjs/common';
import { Sources, sourceSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class ReadSource extends operation({
  summary: 'Read a source now',
  access: 'imports',
  audit: true,
  ...byId('source'),
  output: sourceSchema,
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle({ id }: InputOf<typeof ReadSource>) {
    return this.sources.readNow(id);
  }
}
