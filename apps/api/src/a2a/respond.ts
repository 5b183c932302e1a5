import { randomUUID } from 'node:crypto';
import { isLegacyJsonRpcMethod, isV1JsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import {
  A2A_ERROR_CODE,
  ContentTypeNotSupportedError,
  toJsonRpcError,
  VersionNotSupportedError,
} from '@a2a-js/sdk/errors';
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { NodeRequest } from '@nestjs/platform-node';
import { z } from 'zod';
import { oneLine, quote } from '@app/card';
import { rpcError, rpcIdSchema, rpcRequestSchema } from '../http/json-rpc.js';

/** The versions that we speak, the preferred one first. */
export const VERSIONS = ['1.0', '0.3'];

/** Major.Minor of the version that a request asks for. None means 0.3 (A2A 1.0 §3.6). */
export function requestedVersion({ headers, query }: NodeRequest): string {
  const named: unknown = headers['a2a-version'] ?? query['A2A-Version'];
  return (typeof named === 'string' && named.replace(/^(\d+\.\d+)\.\d+$/, '$1')) || '0.3';
}

const { PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR } = A2A_ERROR_CODE;

const MAX_PARTS = 1000;
/** `curl -d` calls everything a form. */
const MEANT_AS_JSON = /json|x-www-form-urlencoded/i;

const DIALECTS = new Map([
  ['1.0', { Transport: JsonRpcTransportHandler, has: isV1JsonRpcMethod, send: 'SendMessage' }],
  ['0.3', { Transport: LegacyJsonRpcTransportHandler, has: isLegacyJsonRpcMethod, send: 'message/send' }],
]);

const partSchema = z
  .looseObject({ text: z.string().nullish() })
  .refine(({ kind, text }) => kind !== 'text' || typeof text === 'string', 'A text part needs its text')
  .transform(withKind);

/** What the SDK takes on trust or insists on. Hand-written requests often have no `messageId`. */
const sendSchema = z.looseObject({
  message: z.looseObject({
    messageId: z
      .string()
      .nullish()
      .transform((id) => id || randomUUID()),
    contextId: z.string().max(1024).nullish(),
    parts: z.array(z.unknown()).min(1).max(MAX_PARTS).pipe(z.array(partSchema)),
  }),
});

/** 0.3 wants each part to name its kind, though its content tells; 1.0 ignores the field. */
function withKind(part: Record<string, unknown>) {
  const kind = ['text', 'data', 'file'].find((name) => part[name] !== undefined && part[name] !== null);
  return { kind, ...part };
}

interface RpcRequest {
  body: string;
  contentType?: string;
  /** Of A2A. */
  version: string;
}

/** The JSON-RPC response to a request. */
export async function respond(
  { body, contentType, version }: RpcRequest,
  handler: A2ARequestHandler,
): Promise<object> {
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch (error) {
    const message = `The body is not JSON: ${(error as SyntaxError).message}.`;
    if (!contentType || MEANT_AS_JSON.test(contentType)) return failure(null, PARSE_ERROR, message);
    const refusal = new ContentTypeNotSupportedError(`${oneLine(message, 400)} Send application/json.`);
    return rpcError(null, toJsonRpcError(refusal));
  }

  const envelope = rpcRequestSchema.safeParse(json);
  if (!envelope.success) {
    const id = z.object({ id: rpcIdSchema }).safeParse(json).data?.id ?? null;
    return failure(
      id,
      INVALID_REQUEST,
      `Send one JSON-RPC 2.0 request. ${firstIssue('request', envelope.error)}`,
    );
  }
  const request = envelope.data;
  const { id, method } = request;

  const dialect = DIALECTS.get(version);
  if (!dialect) {
    const message = `A2A ${quote(version)} is not spoken here. Set A2A-Version to ${VERSIONS.join(' or ')}.`;
    return rpcError(id, toJsonRpcError(new VersionNotSupportedError(message)));
  }
  if (!dialect.has(method)) {
    const other = VERSIONS.find((candidate) => DIALECTS.get(candidate)?.has(method));
    const fix = other ? `Send the header A2A-Version: ${other}.` : `To ask something, use ${dialect.send}.`;
    return failure(id, METHOD_NOT_FOUND, `A2A ${version} has no method ${quote(method)}. ${fix}`);
  }
  if (method === dialect.send) {
    const params = sendSchema.safeParse(request.params);
    if (!params.success) return failure(id, INVALID_PARAMS, firstIssue('params', params.error));
    request.params = params.data;
  }

  const context = new ServerCallContext({ requestedVersion: version });
  const response = await new dialect.Transport(handler).handle(request, context);
  // Our own faults leave as HTTP errors, so this is the SDK's decoder tripping over a value of the wrong type.
  const { error } = response as { error?: { code: number } };
  return error?.code === INTERNAL_ERROR
    ? failure(
        id,
        INVALID_PARAMS,
        `A value in params has the wrong type. Compare it with ${method} in A2A ${version}.`,
      )
    : response;
}

function failure(id: z.output<typeof rpcIdSchema>, code: number, message: string) {
  return rpcError(id, { code, message: oneLine(message, 500) });
}

function firstIssue(root: string, { issues: [issue] }: z.ZodError): string {
  return `${[root, ...(issue?.path ?? [])].join('.')}: ${issue?.message}.`;
}
