export const V1 = { 'a2a-version': '1.0' };

/** Calls a registry's own agent; in A2A 0.3 unless the headers say otherwise. */
export const rpc = (registry, method, params, options = {}) =>
  registry.post('/a2a', { jsonrpc: '2.0', id: 1, method, params }, options);

/** Sends one part, or text, in A2A 1.0, and gives the task. */
export async function ask(registry, part, options = {}) {
  const message = { role: 'ROLE_USER', parts: [typeof part === 'string' ? { text: part } : part] };
  return (await rpc(registry, 'SendMessage', { message }, { headers: V1, ...options })).body.result.task;
}

export const textOf = (task) => task.artifacts[0].parts.find((part) => 'text' in part).text;
export const dataOf = (task) => task.artifacts[0].parts.find((part) => 'data' in part).data;
