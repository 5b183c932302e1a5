import { Injectable } from '@nestjs/common';
import type { Caller } from '@app/access';
import { Sources, sourceSchema, sourceSettingsSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class CreateSource extends operation({
  summary: 'Register a URL that lists targets, to be read now and then on a schedule',
  access: 'imports',
  audit: true,
  input: sourceSettingsSchema,
  example: { url: 'https://example.com/domains.txt', kind: 'list' },
  output: sourceSchema,
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle(settings: InputOf<typeof CreateSource>, caller: Caller) {
    if (settings.trusted) caller.require('admin');
    return this.sources.create(settings);
  }
}
