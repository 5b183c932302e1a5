import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Keys, keySchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { idPaging, readPage } from '../paging.js';
import { pageOf } from '../parameters.js';

@Injectable()
export class ListKeys extends operation({
  summary: 'List the keys that were issued, revoked ones included',
  access: 'admin',
  input: z.strictObject(idPaging),
  example: { limit: 20 },
  output: pageOf(keySchema),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle(page: InputOf<typeof ListKeys>) {
    return readPage(page, (afterId, limit) => this.keys.page(afterId, limit), this.keys.count());
  }
}
