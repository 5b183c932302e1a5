import { once } from 'node:events';
import express from 'express';

export const details = {
  name: 'Greeter',
  description: 'Says hello.',
  version: '1.0.0',
  capabilities: {},
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [{ id: 'greet', name: 'Greet', description: 'Says hello.', tags: ['greeting'] }],
};

/** `mount` adds the peer's routes, and calls `executed` whenever the peer does real work. */
export async function serve(mount) {
  let executions = 0;
  const app = express().get('/executions', (_request, response) => response.json(executions));
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  mount({ app, origin, executed: () => (executions += 1) });
  console.log(origin);
}
