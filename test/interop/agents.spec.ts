import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { startRegistry, stopRegistries } from '../support/registry.js';
import { clients, sendWith, servers, startPeer, stopPeers } from './peers.js';

let registry;

beforeAll(async () => {
  registry = await startRegistry();
});
afterEach(stopPeers);
afterAll(stopRegistries);

/** Starts a peer, submits it, and gives its listing after one recheck. */
async function list(name) {
  const peer = await startPeer(servers[name]);
  const { agents } = await registry.submit(peer.origin);
  expect(agents).toHaveLength(1);
  await registry.recheck(agents[0].id);
  return { peer, agent: await registry.agent(agents[0].id) };
}

const errorsOf = ({ findings }) =>
  findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);

it.each([
  ['JavaScript 1.x', { interfaces: 3, client: 'JavaScript 1.x' }],
  ['JavaScript 1.x with 0.3 compatibility', { interfaces: 5, client: 'JavaScript 0.3' }],
  ['JavaScript 0.3', { interfaces: 2, client: 'JavaScript 0.3' }],
  ['Python 1.x', { interfaces: 3, client: 'JavaScript 1.x' }],
  ['Python 1.x with 0.3 compatibility', { interfaces: 5, client: 'JavaScript 0.3' }],
  ['Python 0.3', { interfaces: 2, client: 'JavaScript 0.3' }],
  ['Go', { interfaces: 2, client: 'JavaScript 1.x' }],
])('finds every interface of an agent live without running it: %s', async (name, { interfaces, client }) => {
  const { peer, agent } = await list(name);
  expect(agent.health).toMatchObject({ status: 'live', reason: 'task-lookup-answered' });
  expect(agent.interfaces.map(({ status }) => status)).toEqual(Array(interfaces).fill('live'));
  expect(errorsOf(agent)).toEqual([]);
  expect(await peer.executions()).toBe(0);

  // The count would have shown it, and the agent does work.
  expect(await sendWith(clients[client], peer.origin, 'Hi')).toContain('Hello');
  expect(await peer.executions()).toBe(1);
});

it('tells a Python agent that its path prefix puts the tenant in the wrong place', async () => {
  const { agent } = await list('Python 1.x with a path prefix');
  expect(agent.interfaces).toContainEqual(expect.objectContaining({ tenant: 'acme', status: 'live' }));
  expect(errorsOf(agent)).toEqual(['endpoint-tenant-misplaced']);
});

it('does not take an MCP server for an agent', async () => {
  const { peer, agent } = await list('MCP');
  expect(agent.health).toMatchObject({ status: 'broken', reason: 'mcp-server' });
  expect(await peer.executions()).toBe(0);
});
