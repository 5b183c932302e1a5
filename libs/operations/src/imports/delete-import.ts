import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Imports } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class DeleteImport extends operation({
  summary: 'Stop an import and forget it; the agents that it listed stay',
  access: 'imports',
  audit: true,
  input: z.strictObject({ id: z.string().describe("The import's id.") }),
  example: { id: '01b8e2f4-6c1a-7d3e-9a41-5f0c2b7d8e90' },
  output: z.void(),
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle({ id }: InputOf<typeof DeleteImport>) {
    return this.imports.delete(id);
  }
}
