import { z } from 'zod';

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

export const rpcResponseSchema = z
  .union([envelope.extend({ result: z.looseObject({}) }), rpcErrorSchema])
  .meta({ id: 'JsonRpcResponse' });
