/** Makes one of each thing that only a caller can make. No worker runs, so nothing is sent to `origin`. */
export async function createResources(product, origin) {
  const create = (collection, body) => product.request('POST', `/v1/${collection}`, body);
  const claim = await create('claims', { host: origin });
  await product.sql("UPDATE claim SET state = 'verified', verified_at = now()");
  await create('keys', { name: 'bench', scopes: ['imports'] });
  await create('blocks', { domain: 'spam.example' });
  return {
    ownerKey: claim.key,
    ids: {
      claims: claim.id,
      webhooks: (await create('webhooks', { url: `${origin}/hook` })).id,
      sources: (await create('sources', { url: `${origin}/list.txt` })).id,
      imports: (await create('imports', { targets: [origin] })).id,
    },
  };
}

/** Adds the agents and rows that the reads ask about. A late agent is the worst case of a scan in the listing's order. */
export async function pickSamples(product, { ids, ownerKey }) {
  const first = async (query) => Object.values((await product.sql(query))[0])[0];
  const agentAt = async (query) => product.request('GET', `/v1/agents/${await first(query)}`);
  const thirtiethLatest = (column, table) =>
    first(`SELECT ${column} FROM ${table} ORDER BY ${column} DESC OFFSET 30 LIMIT 1`);

  const agent = await agentAt(
    "SELECT id FROM agent JOIN check_state USING (id) WHERE status = 'live' ORDER BY revision DESC, id LIMIT 1",
  );
  const submission = await first('SELECT id FROM submission WHERE lists LIMIT 1');
  const { items } = await product.request('GET', '/ard/agents');
  return {
    agent,
    lateAgent: await agentAt('SELECT id FROM agent ORDER BY id DESC OFFSET 30 LIMIT 1'),
    recently: {
      listed: (await thirtiethLatest('listed_at', 'agent')).toISOString(),
      changed: (await thirtiethLatest('changed_at', 'agent')).toISOString(),
      eventId: await thirtiethLatest('id', 'event'),
    },
    identifier: items[0].identifier,
    ownerKey,
    ids: { ...ids, agents: agent.id, submissions: submission, reports: submission },
  };
}
