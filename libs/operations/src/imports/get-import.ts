import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Imports, importSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class GetImport extends operation({
  summary: 'Get the progress of an import',
  access: 'imports',
  input: z.strictObject({ id: z.string().describe("The import's id.") }),
  example: { id: '01b8e2f4-6c1a-7d3e-9a41-5f0c2b7d8e90' },
  output: importSchema,
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetImport>) {
    return this.imports.get(id);
  }
}
