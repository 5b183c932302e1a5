import { Injectable } from '@nestjs/common';
import { Blocks, blockSchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListBlocks extends operation({
  summary: 'List the blocks',
  access: 'moderate',
  ...listOf(blockSchema),
}) {
  constructor(private readonly blocks: Blocks) {
    super();
  }

  protected handle(paging: InputOf<typeof ListBlocks>) {
    return readPage(this.blocks, paging);
  }
}
