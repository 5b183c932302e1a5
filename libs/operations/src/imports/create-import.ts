import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { Caller } from '@app/access';
import { Imports, importSchema } from '@app/crawl';
import { type Call, type InputOf, operation } from '../operation.js';

@Injectable()
export class CreateImport extends operation({
  summary: 'Crawl up to a million targets, given as JSON, plain lines or CSV',
  access: 'imports',
  audit: true,
  input: z.strictObject({
    targets: z.array(z.string()).default([]).describe('Domains or URLs.'),
    column: z
      .string()
      .min(1)
      .max(200)
      .optional()
      .describe('For CSV, in the query: the header or number of the column of targets.'),
  }),
  example: { targets: ['example.com', 'https://agents.example.org/billing'] },
  output: importSchema,
}) {
  constructor(private readonly imports: Imports) {
    super();
  }

  protected handle({ targets, column }: InputOf<typeof CreateImport>, _caller: Caller, body: Call['body']) {
    return this.imports.accept(body ?? Readable.from([Buffer.from(JSON.stringify({ targets }))]), column);
  }
}
