import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { AgentIds, VersionReader } from '@app/registry';
import { type InputOf, operation } from '../operation.js';
import { agentId, numeric } from '../parameters.js';

@Injectable()
export class GetVersion extends operation({
  summary: "Get one version of an agent's card, byte for byte as it was published",
  access: 'read',
  input: z.strictObject({
    id: agentId,
    revision: numeric(z.int32().min(1)).describe("The version's number."),
  }),
  example: { revision: 1 },
  output: z.instanceof(Uint8Array<ArrayBufferLike>),
}) {
  constructor(
    private readonly ids: AgentIds,
    private readonly versions: VersionReader,
  ) {
    super();
  }

  protected async handle({ id, revision }: InputOf<typeof GetVersion>) {
    return this.versions.bytes(await this.ids.resolve(id), revision);
  }
}
