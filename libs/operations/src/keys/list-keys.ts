import { Injectable } from '@nestjs/common';
import { Keys, keySchema } from '@app/access';
import { type InputOf, operation } from '../operation.js';
import { listOf, readPage } from '../paging.js';

@Injectable()
export class ListKeys extends operation({
  summary: 'List the keys that were issued, revoked ones included',
  access: 'admin',
  ...listOf(keySchema),
}) {
  constructor(private readonly keys: Keys) {
    super();
  }

  protected handle(paging: InputOf<typeof ListKeys>) {
    return readPage(this.keys, paging);
  }
}
