// How well search ranks, through the HTTP API: npm run bench -- relevance [MODEL...]
// With no model named, it measures the default one and the multilingual one.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_MODEL, MODEL_CACHE, MULTILINGUAL_MODEL } from '../test/support/models.js';
import { baselines } from './relevance/baselines.js';
import { COLLECTIONS } from './relevance/collections.js';
import { DEPTH, ndcg, percentEmpty, percentHit, recall } from './relevance/measures.js';
import { cardUrlOf, figure, heading, startProduct, startWeb } from './support/index.js';

const models = process.argv.length > 2 ? process.argv.slice(2) : [DEFAULT_MODEL, MULTILINGUAL_MODEL];

const REPORTS = {
  toole(answers, method) {
    const target = (limits) => (method === DEFAULT_MODEL ? limits : {});
    const answerable = answers.filter(({ relevant }) => relevant.length > 0);
    const unanswerable = answers.filter(({ relevant }) => relevant.length === 0);
    const show = (label, measure, some, options) => {
      figure(label, measure(some), options);
      // Weights and floors are chosen on the queries at even positions, counting from zero.
      const heldOut = some.filter((_, position) => position % 2 === 1);
      if (models.includes(method)) figure('  on the held-out half', measure(heldOut), { unit: options.unit });
    };
    show('nDCG@5', ndcg, answerable, target({ atLeast: 0.7 }));
    show('Recall@5', recall, answerable, target({ atLeast: 0.8 }));
    show('unanswerable, with no result', percentEmpty, unanswerable, {
      unit: '%',
      ...target({ atLeast: 40 }),
    });
    show('answerable, with no result', percentEmpty, answerable, { unit: '%', ...target({ atMost: 3 }) });
  },

  corpus(answers, method) {
    const targets = { [DEFAULT_MODEL]: { paraphrase: 85 }, [MULTILINGUAL_MODEL]: { 'ja and zh': 80 } };
    const styles = Map.groupBy(answers, ({ style }) => (['ja', 'zh'].includes(style) ? 'ja and zh' : style));
    for (const [style, some] of styles) {
      const atLeast = targets[method]?.[style];
      figure(`${style} (${some.length}), a relevant card in the top 5`, percentHit(some), {
        unit: '%',
        atLeast,
      });
    }
  },
};

async function untilSearchable(product, { mode, agents }) {
  for (;;) {
    const stats = await product.request('GET', '/v1/stats');
    if (stats.search.encoder === 'unavailable') throw new Error('The model cannot be had.');
    if (stats.agents.total === agents && stats.search.mode === mode && stats.search.pending === 0) return;
    await sleep(200);
  }
}

for (const [collection, report] of Object.entries(REPORTS)) {
  const { cards, queries } = COLLECTIONS[collection]();
  const site = new URL('relevance/collections.ts', import.meta.url);
  await using web = await startWeb({ hosts: 1, site, siteOptions: { collection } });
  await using product = await startProduct({ env: { ROLLCALL_DATA_DIR: MODEL_CACHE } });
  const labels = new Map(cards.map(({ label }, number) => [cardUrlOf(web.origins[0], number), label]));
  for (const target of labels.keys()) await product.request('POST', '/v1/submissions', { target });

  const evaluate = async (method, search) => {
    const answers = [];
    for (const query of queries) answers.push({ ...query, found: await search(query.query) });
    heading(`${collection}, ${cards.length} agents: ${method}`);
    report(answers, method);
  };
  const rollcall = async (q) => {
    const { items } = await product.request('GET', `/v1/search?${new URLSearchParams({ q, limit: DEPTH })}`);
    return items.map(({ cardUrl }) => labels.get(cardUrl));
  };

  for (const [method, search] of Object.entries(await baselines(product.sql, cards, DEPTH)))
    await evaluate(method, search);
  await untilSearchable(product, { mode: 'keyword', agents: cards.length });
  await evaluate('BM25 alone', rollcall);
  for (const model of models) {
    for (const role of ['api', 'worker']) {
      await product.stop(role);
      await product.start(role, { ROLLCALL_EMBEDDING_MODEL: model });
    }
    await untilSearchable(product, { mode: 'hybrid', agents: cards.length });
    await evaluate(model, rollcall);
  }
}
