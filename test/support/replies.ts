import { json } from './site.js';

/** A `google.rpc.ErrorInfo`, as A2A 1.0 attaches it to errors. */
export const errorInfo = (reason) => ({
  '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
  reason,
  domain: 'a2a-protocol.org',
});

/** Answers a JSON-RPC request with an error. `id` replaces the request's own. */
export const rpcError =
  (code, message = 'Refused', { data, status, headers, ...envelope } = {}) =>
  (request, response) => {
    const { id } = JSON.parse(request.body);
    json({ jsonrpc: '2.0', id, error: { code, message, data }, ...envelope }, { status, headers })(
      request,
      response,
    );
  };

export const rpcResult = (result) => (request, response) =>
  json({ jsonrpc: '2.0', id: JSON.parse(request.body).id, result })(request, response);

/** A JSON-RPC server, given a handler for each method that it knows. */
export const rpcServer =
  (methods, otherwise = rpcError(-32601, 'Method not found')) =>
  (request, response, site) =>
    (methods[JSON.parse(request.body).method] ?? otherwise)(request, response, site);
