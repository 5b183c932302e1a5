import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Imports, importSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListImports extends operation({
  summary: 'List imports, the newest first',
  access: 'imports',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(importSchema),
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle(paging: InputOf<typeof ListImports>) {
    return readPage(paging, (cursor, limit) => this.imports.page(cursor, limit), this.imports.count());
  }
}
