import { randomUUID } from 'node:crypto';
import { ClientFactory } from 'a2a-0.3/client';

const [baseUrl, text] = process.argv.slice(2);
const client = await new ClientFactory().createFromUrl(baseUrl);
const message = { kind: 'message', messageId: randomUUID(), role: 'user', parts: [{ kind: 'text', text }] };
const reply = await client.sendMessage({ message });

for (const part of (reply.artifacts ?? [reply]).flatMap(({ parts }) => parts)) {
  if (part.kind === 'text') console.log(part.text);
}
