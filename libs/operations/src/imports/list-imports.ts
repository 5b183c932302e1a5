import { Injectable } from '@nestjs/common';
import { Imports, importSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListImports extends operation({
  summary: 'List imports, the newest first',
  access: 'imports',
  ...listOf(importSchema),
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle(paging: InputOf<typeof ListImports>) {
    return readPage(this.imports, paging);
  }
}
