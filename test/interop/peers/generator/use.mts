// Compiled together with the client that is generated into ./api.
import { client } from './api/client.gen.js';
import { ardSearch, deleteAgent, getAgent, searchAgents, submitTarget } from './api/index.js';

export async function use(baseUrl: string, token: string, target: string) {
  client.setConfig({ baseUrl, auth: token });
  const throwOnError = true;
  const submitted = await submitTarget({ body: { target }, query: { wait: 25 }, throwOnError });
  const found = await searchAgents({
    query: { q: 'parcel', status: ['live', 'down'], limit: 5 },
    throwOnError,
  });
  const entries = await ardSearch({ body: { query: { text: 'parcel' } }, throwOnError });
  const path = { id: found.data.items[0].id };
  const agent = await getAgent({ path, throwOnError });
  await deleteAgent({ path, throwOnError });
  const gone = await getAgent({ path });

  // @ts-expect-error The types are exact enough to refuse a status that does not exist.
  const refused = await searchAgents({ query: { status: ['asleep'] } });

  return {
    state: submitted.data.state,
    skills: agent.data.skills.map(({ id }) => id),
    entries: entries.data.results.map(({ displayName }) => displayName),
    errors: [gone.error?.code, refused.error?.code],
  };
}
