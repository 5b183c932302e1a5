import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Imports } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class DeleteImport extends operation({
  summary: 'Stop an import and forget it; the agents that it listed stay',
  access: 'imports',
  audit: true,
  ...byId('import'),
  output: z.void(),
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteImport>) {
    return this.imports.delete(id);
  }
}
