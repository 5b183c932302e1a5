import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Blocks, blockSchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListBlocks extends operation({
  summary: 'List the blocks',
  access: 'moderate',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(blockSchema),
}) {
  constructor(private readonly blocks: Blocks) {
    super();
  }

  protected handle(page: InputOf<typeof ListBlocks>) {
    return readPage(page, (afterId, limit) => this.blocks.page(afterId, limit), this.blocks.count());
  }
}
