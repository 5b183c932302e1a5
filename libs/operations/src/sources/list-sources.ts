import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Sources, sourceSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListSources extends operation({
  summary: 'List sources, the oldest first',
  access: 'imports',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(sourceSchema),
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle(paging: InputOf<typeof ListSources>) {
    return readPage(paging, (cursor, limit) => this.sources.page(cursor, limit), this.sources.count());
  }
}
