import { z } from 'zod';
import type { OperationSpec } from '@app/operations';

export const rpcIdSchema = z.union([z.string(), z.int()]).nullable();

export const rpcRequestSchema = z.object({
  jsonrpc: z.literal('2.0'),
  id: rpcIdSchema.default(null),
  method: z.string(),
  params: z.unknown().default({}),
});

const envelope = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.union([z.string(), z.number(), z.null()]).meta({ examples: [1] }),
});

export const rpcErrorSchema = envelope
  .extend({ error: z.object({ code: z.int(), message: z.string() }) })
  .meta({
    id: 'JsonRpcError',
    examples: [{ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'The body is not JSON.' } }],
  });

const rpcResponseSchema = z
  .union([envelope.extend({ result: z.looseObject({}) }), rpcErrorSchema])
  .meta({ id: 'JsonRpcResponse' });

export const rpcError = (id: z.output<typeof rpcIdSchema>, error: { code: number; message: string }) => ({
  jsonrpc: '2.0',
  id,
  error,
});

/** Describes an endpoint that takes JSON-RPC. Its access rule lets a caller in; a skill that needs more asks when it runs. */
export const rpcEndpoint = (summary: string, example: { method: string; params: object }): OperationSpec => ({
  summary,
  access: 'read',
  input: rpcRequestSchema,
  output: rpcResponseSchema,
  example: { jsonrpc: '2.0', id: 1, ...example },
});
