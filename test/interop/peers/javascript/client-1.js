import { randomUUID } from 'node:crypto';
import { SendMessageRequest } from 'a2a-1';
import { ClientFactory } from 'a2a-1/client';

const [baseUrl, text] = process.argv.slice(2);
const client = await new ClientFactory().createFromUrl(baseUrl);
const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] };
const reply = await client.sendMessage(SendMessageRequest.fromJSON({ message }));

for (const { content } of (reply.artifacts ?? [reply]).flatMap(({ parts }) => parts)) {
  if (content.$case === 'text') console.log(content.value);
}
