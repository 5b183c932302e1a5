import { Injectable } from '@nestjs/common';
import { Imports, importSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';
import { byId } from '../parameters.js';

@Injectable()
export class GetImport extends operation({
  summary: 'Get the progress of an import',
  access: 'imports',
  ...byId('import'),
  output: importSchema,
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetImport>) {
    return this.imports.get(id);
  }
}
