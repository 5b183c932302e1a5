import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { type Caller, Claims, claimSchema, newClaimSchema } from '@app/access';
import { host } from '@app/base';
import { type InputOf, operation } from './operation.js';
import { byId, idPaging, pageOf, readPage, wait } from './parameters.js';

const DEFAULT_WAIT_SECONDS = 30;

@Injectable()
export class CreateClaim extends operation({
  summary: 'Claim a host: get a token to publish on it, and a key that works once that is verified',
  description: `The key is for that exact host: not for names under it, for an agent that moves away, or for a team's prefixes. A public suffix such as \`github.io\` cannot be claimed.

Plain http and a port work only inside \`ROLLCALL_ALLOW_NETWORKS\`. There, a file proves only the port that served it, and a TXT record the whole host. A newer verified claim ends older ones on the ports that it covers, but one for a single port leaves a claim on the whole host standing.`,
  access: 'submit',
  audit: true,
  input: z.strictObject({
    host: z
      .string()
      .describe('The host that serves your cards. Inside allowed networks, it may carry a port.'),
  }),
  example: { host: 'acme.example' },
  output: newClaimSchema,
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected handle({ host }: InputOf<typeof CreateClaim>, caller: Caller) {
    return this.claims.open(host, caller);
  }
}

@Injectable()
export class GetClaim extends operation({
  summary: 'Get a claim by its unguessable id',
  access: 'read-or-owner',
  ...byId('claim'),
  output: claimSchema,
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected async handle({ id }: InputOf<typeof GetClaim>, caller: Caller) {
    const claim = await this.claims.get(id);
    caller.requireOver(claim.host, 'read');
    return claim;
  }
}

@Injectable()
export class ListClaims extends operation({
  summary: "List claims. An owner's key shows its own",
  access: 'moderate-or-owner',
  input: z.strictObject({ host: host.optional(), ...idPaging }),
  example: { limit: 20 },
  output: pageOf(claimSchema),
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected handle({ host, ...paging }: InputOf<typeof ListClaims>, caller: Caller) {
    if (!caller.owner) caller.require('moderate');
    const filter = { ...(host && { host }), ...(caller.owner && { id: caller.owner.id }) };
    return readPage(this.claims, paging, filter);
  }
}

@Injectable()
export class DeleteClaim extends operation({
  summary: 'End a claim, and with it its key and all that its owner set up',
  access: 'moderate-or-owner',
  audit: true,
  changesListings: true,
  ...byId('claim'),
  output: z.void(),
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected async handle({ id }: InputOf<typeof DeleteClaim>, caller: Caller) {
    const claim = await this.claims.get(id);
    caller.requireOver(claim.host, 'moderate');
    // The owner of one port has no say over the claims of the host's other users.
    if (caller.ownedPort !== null && caller.owner?.id !== claim.id) caller.require('moderate');
    await this.claims.end(id);
  }
}

@Injectable()
export class VerifyClaim extends operation({
  summary: "Look for a claim's proof now. The claim's `state` and `detail` say what was found",
  description: "Call it without the claim's new key, which does not work yet.",
  access: 'submit',
  audit: true,
  changesListings: true,
  ...byId('claim', {
    wait: wait.unwrap().default(DEFAULT_WAIT_SECONDS).describe('Seconds to wait for the result.'),
  }),
  output: claimSchema,
}) {
  constructor(private readonly claims: Claims) {
    super();
  }

  protected handle({ id, wait }: InputOf<typeof VerifyClaim>) {
    return this.claims.verify(id, wait * 1000);
  }
}
