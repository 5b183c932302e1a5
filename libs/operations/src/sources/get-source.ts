import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Sources, sourceSchema } from '@app/crawl';
import { type InputOf, operation } from '../operation.js';

@Injectable()
export class GetSource extends operation({
  summary: 'Get a source, and the outcome of its last read',
  access: 'imports',
  input: z.strictObject({ id: z.string().describe("The source's id.") }),
  example: { id: '01b8e2f4-6c1a-7d3e-9a41-5f0c2b7d8e90' },
  output: sourceSchema,
}) {
  constructor(private readonly sources: Sources) {
    super();
  }

  protected handle({ id }: InputOf<typeof GetSource>) {
    return this.sources.get(id);
  }
}
