const CLIENTS = 4;

export const searchPath = (parameters) => `/v1/search?${new URLSearchParams(parameters)}`;

export const series = (count, make) => Array.from({ length: count }, (_, number) => make(number));

/** The CPU ms, over all the product's processes, that one `ask` takes with a few clients asking at once. */
export async function cpuMsEach(product, questions, ask = (path) => product.request('GET', path)) {
  const waiting = questions.values();
  const client = async () => {
    for (const question of waiting) await ask(question);
  };
  const { cpuSeconds } = await product.measure(() => Promise.all(series(CLIENTS, client)));
  return (1000 * cpuSeconds) / questions.length;
}

/** The ms that each request took, one after another and round again, for as long as `work` lasts. */
export async function latenciesDuring(product, paths, work) {
  let isDone = false;
  const working = work().finally(() => (isDone = true));
  const samples = [];
  const ask = async () => {
    while (!isDone) {
      const path = paths[samples.length % paths.length];
      const startedAt = performance.now();
      await product.request('GET', path);
      samples.push({ path, ms: performance.now() - startedAt });
    }
  };
  await Promise.all([working, ask()]);
  return samples;
}

export function percentile(samples, share) {
  const sorted = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  return sorted[Math.ceil(share * sorted.length) - 1];
}
