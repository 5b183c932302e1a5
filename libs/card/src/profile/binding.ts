import { fold, shorten } from '../text.js';

export const STANDARD_BINDINGS = ['JSONRPC', 'HTTP+JSON', 'GRPC'];

/** Stands for every way of naming the Model Context Protocol, which cards list beside A2A. */
export const MCP = 'MCP';

const SPELLINGS: [RegExp, string][] = [
  [/^(?:a2a)?(?:https?)?jsonrpc(?:20?)?(?:https?)?$/, 'JSONRPC'],
  [/^(?:a2a)?(?:https?json(?:rest)?|(?:https?)?rest(?:ful|api|json)?)$/, 'HTTP+JSON'],
  [/^(?:a2a)?grpc$/, 'GRPC'],
  // These name no binding at all, so the default applies.
  [/^(?:a2a|https?|)$/, 'JSONRPC'],
  [/^(?:streamablehttp|stdio)$|modelcontextprotocol/, MCP],
];

/** The standard name for a binding however it is spelt; a custom binding stays as published. */
export function readBinding(written: string): string {
  if (/(?:^|[^a-z])mcp(?:$|[^a-z])/i.test(written) && !written.includes('://')) return MCP;
  const folded = fold(written);
  return SPELLINGS.find(([pattern]) => pattern.test(folded))?.[1] ?? shorten(written, 200);
}
