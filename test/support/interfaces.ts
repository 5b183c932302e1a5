import { rpc, V1 } from './a2a.js';

/** Calls one skill of a registry's own agent, and gives the HTTP response. */
export function callSkill(registry, skill, parameters, { token, headers } = {}) {
  const message = { role: 'ROLE_USER', parts: [{ data: { skill, ...parameters } }] };
  return rpc(registry, 'SendMessage', { message }, { token, headers: { ...V1, ...headers } });
}

export function mcp(registry, method, params, { token, headers } = {}) {
  const media = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  return registry.post(
    '/mcp',
    { jsonrpc: '2.0', id: 1, method, params },
    { token, headers: { ...media, ...headers } },
  );
}

/** Calls one MCP tool, and gives the HTTP response. */
export const callTool = (registry, name, parameters, options) =>
  mcp(registry, 'tools/call', { name, arguments: parameters }, options);
