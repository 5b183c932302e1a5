import { Injectable } from '@nestjs/common';
import { Sources, sourceSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListSources extends operation({
  summary: 'List sources, the oldest first',
  access: 'imports',
  ...listOf(sourceSchema),
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle(paging: InputOf<typeof ListSources>) {
    return readPage(this.sources, paging);
  }
}
