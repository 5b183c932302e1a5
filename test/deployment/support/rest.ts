/** Submits a target and gives the agents that it led to. */
export async function submit(registry, target) {
  const response = await fetch(`${registry}/v1/submissions?wait=30`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ target }),
  });
  if (response.status !== 200) throw new Error(`${response.status}: ${await response.text()}`);
  return (await response.json()).agents;
}

/** The names of the agents that a search finds. */
export async function search(registry, q) {
  const response = await fetch(`${registry}/v1/search?${new URLSearchParams({ q })}`);
  return (await response.json()).items.map(({ name }) => name);
}
