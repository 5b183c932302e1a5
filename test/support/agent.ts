import { CARD_PATH, json, startSite } from './site.js';

const common = {
  name: 'Parcel Tracker',
  description: 'Tells where a parcel is and when it will arrive.',
  version: '1.0.0',
  capabilities: {},
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [
    {
      id: 'track-parcel',
      name: 'Track parcel',
      description: 'Finds a parcel by its number.',
      tags: ['shipping'],
    },
  ],
};

/** A strictly valid A2A 0.3 card. */
export const card03 = (url, fields = {}) => ({
  protocolVersion: '0.3.0',
  url,
  preferredTransport: 'JSONRPC',
  ...common,
  ...fields,
});

/** A strictly valid A2A 1.0 card. */
export const card10 = (url, fields = {}) => ({
  supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  ...common,
  ...fields,
});

/** Serves a card as a careful publisher does. */
export const serveCard = (card, headers = {}) =>
  json(card, { headers: { 'access-control-allow-origin': '*', ...headers } });

/** A JSON-RPC endpoint that knows the given task lookups and no other method. */
export const endpoint =
  (lookups = ['tasks/get', 'GetTask']) =>
  (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = JSON.parse(request.body);
    const error = lookups.includes(method)
      ? { code: -32001, message: 'Task not found' }
      : { code: -32601, message: 'Method not found' };
    return json({ jsonrpc: '2.0', id, error })(request, response);
  };

/** A site with a valid card at the well-known path and a working endpoint at `/a2a`. */
export const startAgent = (fields = {}, options = {}) =>
  startSite(
    { [CARD_PATH]: serveCard((site) => card03(site.url('/a2a'), fields)), '/a2a': endpoint() },
    options,
  );
