import { Inject } from '@nestjs/common';
import type { z } from 'zod';
import { type AccessRule, actionOf, AuditLog, type Caller, type Scope } from '@app/access';
import { Problem } from '@app/base';
import type { OwnerFilter } from '@app/registry';
import { IndexFollower } from '@app/search';

export interface OperationSpec<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  summary: string;
  /** What a caller cannot tell from the summary and the fields, in Markdown. */
  description?: string;
  access: AccessRule;
  /** It changes something, so each call with a key goes into the audit log, refused or not. */
  audit?: true;
  /** The reply waits until this replica's search shows the change. */
  changesListings?: true;
  /** Serves query strings and JSON alike. */
  input: Input;
  /** A valid input, as JSON. The API's description shows it, and needs one of every operation that takes input. */
  example?: Record<string, unknown>;
  output: Output;
}

/** A request for an operation, from any interface. */
export interface OperationRequest {
  input: unknown;
  caller: Caller;
  /** A body that may be too large to hold, for an operation that reads it as it comes. */
  body?: AsyncIterable<Uint8Array>;
}

/**
 * The base class of a use case. Every interface goes through `run`, so none can skip the access rule,
 * the rate limit, the input's schema or the audit log.
 */
export function operation<Input extends z.ZodType, Output extends z.ZodType>(
  spec: OperationSpec<Input, Output>,
) {
  abstract class Operation {
    static readonly spec = spec;

    @Inject(AuditLog)
    private readonly auditLog!: AuditLog;

    @Inject(IndexFollower)
    private readonly indexFollower!: IndexFollower;

    async run({ input, caller, body }: OperationRequest): Promise<z.output<Output>> {
      const action = spec.audit && actionOf(this.constructor.name);
      if (action) await this.auditLog.require(caller, spec.access, action, input);
      else caller.require(spec.access);
      caller.meter?.settle(spec.audit || spec.access === 'submit' ? 'write' : 'read');
      const parsed = parseInput(spec.input, input);
      const handle = () => this.handle(parsed, caller, body);
      const output = await (action ? this.auditLog.around(caller, action, parsed, handle) : handle());
      if (spec.changesListings) await this.indexFollower.caughtUp();
      return output;
    }

    protected abstract handle(
      input: z.output<Input>,
      caller: Caller,
      body: OperationRequest['body'],
    ): z.output<Output> | Promise<z.output<Output>>;
  }
  return Operation;
}

export type InputOf<Operation extends { spec: OperationSpec }> = z.output<Operation['spec']['input']>;
export type OutputOf<Operation extends { spec: OperationSpec }> = z.output<Operation['spec']['output']>;

const MAX_ISSUES = 5;
const MAX_ISSUE_LENGTH = 300;

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input, { error: wording });
  if (result.success) return result.data;
  const { shape } = schema as { shape?: object };
  const names = Object.keys(shape ?? {}).join(', ');
  throw new Problem({
    status: 400,
    code: 'input-invalid',
    detail: result.error.issues.slice(0, MAX_ISSUES).map(describe).join(' '),
    fix: names
      ? `Correct the request. Its parameters are: ${names}.`
      : 'Send the request without parameters.',
  });
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys')
    return `Unknown parameter ${issue.keys.map((key) => JSON.stringify(key)).join(', ')}`;
  return issue.code === 'invalid_type' && issue.input === undefined ? 'A value is required' : undefined;
}

function describe({ path, message }: z.core.$ZodIssue): string {
  const text = path.length > 0 ? `${path.join('.')}: ${message}` : message;
  return `${text.slice(0, MAX_ISSUE_LENGTH).replace(/\.$/, '')}.`;
}

/** Whose webhooks or test messages a caller looks after: with the scope everyone's, and otherwise its claim's or its teams'. */
export function ownerFilterOf(caller: Caller, scope: Scope): OwnerFilter {
  if (caller.has(scope)) return { viewer: caller.viewer };
  return caller.owner ? { claimId: caller.owner.id } : { teams: caller.actsFor };
}

/** For a choice that rests on a claim and ends with it. The operator makes the same choices in the policy file. */
export function requireOwner({ owner }: Caller) {
  if (owner) return owner;
  throw new Problem({
    status: 422,
    code: 'owner-key-required',
    detail: "This is an owner's choice, and the key is not that of a claim.",
    fix: 'Use the key of a verified claim. The operator sets the same in the policy file.',
  });
}
