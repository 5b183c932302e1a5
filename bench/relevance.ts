// How well search ranks, through the HTTP API: npm run bench -- relevance [MODEL...]
// With no model named, it measures the default setting and the English-only one. BENCH_SETS may name some of the sets.
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_MODEL, ENGLISH_MODEL, MODEL_CACHE } from '../test/support/models.js';
import { shuffled } from '../test/support/shuffle.js';
import { baselines } from './relevance/baselines.js';
import { COLLECTIONS } from './relevance/collections.js';
import {
  answersTo,
  DEPTH,
  framed,
  ndcg,
  percentGood,
  percentHit,
  percentRightIfGood,
  recall,
} from './relevance/measures.js';
import { cardUrlOf, figure, heading, startProduct, startWeb } from './support/index.js';
import { randomFrom } from './support/synthetic-cards.js';

const models = process.argv.length > 2 ? process.argv.slice(2) : [DEFAULT_MODEL, ENGLISH_MODEL];

const KEYWORDS = 'keywords alone';
const NEEDS_TAUGHT = 3;
const DRAWS = 5;
const MAX_NEED_CHARS = 500;

const isAnswerable = ({ relevant }) => relevant.length > 0;

function showRanking(label, answers, [leastNdcg, leastRecall] = []) {
  figure(`${label}nDCG@5`, ndcg(answers), { atLeast: leastNdcg });
  figure(`${label}Recall@5`, recall(answers), { atLeast: leastRecall });
}

function showHits(label, answers, atLeast) {
  figure(`${label} (${answers.length}), in the top 5`, percentHit(answers), { unit: '%', atLeast });
}

function showFit(label, answers, [atLeast, leastRight, atMost] = []) {
  const { true: answerable, false: unanswerable } = Object.groupBy(answers, isAnswerable);
  if (!answers.some(({ isGood }) => isGood)) return;
  figure(`${label}with a good first result`, percentGood(answerable), { unit: '%', atLeast });
  figure(`${label}of those, right`, percentRightIfGood(answerable), { unit: '%', atLeast: leastRight });
  figure(`${label}unanswerable, with a good first result`, percentGood(unanswerable), { unit: '%', atMost });
}

/** Teaches these agents their first few requests, and asks the rest again. Gives the change for them and for the others. */
async function gainsFromTeaching(labels, answers, { ask, teach }) {
  const lessons = labels.flatMap((label) =>
    answers.filter(({ relevant }) => relevant[0] === label).slice(0, NEEDS_TAUGHT),
  );
  await using _ = await teach(lessons);
  const rest = answers.filter((answer) => !lessons.includes(answer));
  const { true: taught, false: others } = Object.groupBy(rest, ({ relevant }) =>
    labels.includes(relevant[0]),
  );
  return [ndcg(await ask(taught)) - ndcg(taught), ndcg(await ask(others)) - ndcg(others)];
}

/** One choice of agents and needs is good to about ±0.01, so random ones follow the fixed one. */
async function showTeaching(answers, run, [atLeast, leastForOthers] = []) {
  const show = (label, [own, others]) => {
    figure(`${label}: change in their nDCG@5`, own, { atLeast });
    figure(`${label}: change in the others'`, others, { atLeast: leastForOthers });
  };
  const labels = run.cards.map(({ label }) => label);
  show(
    'every other is taught',
    await gainsFromTeaching(
      labels.filter((_, position) => position % 2 === 0),
      answers,
      run,
    ),
  );

  const random = randomFrom(2027);
  let means = [0, 0];
  for (let draw = 0; draw < DRAWS; draw++) {
    const half = shuffled(labels, random).slice(labels.length / 2);
    const gains = await gainsFromTeaching(half, shuffled(answers, random), run);
    means = means.map((mean, at) => mean + gains[at] / DRAWS);
  }
  show(`${DRAWS} random halves`, means);
}

/** `target` gives its argument for the default setting, and otherwise nothing. */
const REPORTS = {
  town(answers) {
    const { English, foreign } = Object.groupBy(answers, ({ style }) => style);
    showRanking('', English);
    showHits('in other languages', foreign);
    showFit('', answers);
  },

  async company(answers, { ask, target }) {
    showRanking('', answers, target([0.72, 0.85]));
    showRanking('in a frame: ', await ask(framed(answers)), target([0.72, 0.85]));
  },

  async toole(answers, run) {
    const { method, target } = run;
    const english = answers.filter(({ style }) => !style);
    const answerable = english.filter(isAnswerable);
    // The threshold of a good fit is chosen on the requests at even positions, counting from zero.
    const heldOut = english.filter((_, position) => position % 2 === 1);
    showRanking('', answerable, method === ENGLISH_MODEL ? [0.73, 0.83] : target([0.7, 0.8]));
    showRanking('odd half: ', heldOut.filter(isAnswerable));
    showHits(
      'in ja, zh, ko, de and es',
      answers.filter(({ style }) => style),
      target(90),
    );
    showFit('', english, target([40, 80, 10]));
    showFit('odd half: ', heldOut);
    if ([DEFAULT_MODEL, KEYWORDS].includes(method))
      await showTeaching(answerable, run, target([0.06, -0.01]));
  },

  corpus(answers, { target }) {
    const styles = Map.groupBy(answers, ({ style }) => (['ja', 'zh'].includes(style) ? 'ja and zh' : style));
    for (const [style, some] of styles)
      showHits(style, some, style === 'paraphrase' ? target(90) : undefined);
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

for (const collection of process.env.BENCH_SETS?.split(',') ?? Object.keys(REPORTS)) {
  const { cards, queries } = COLLECTIONS[collection]();
  const site = new URL('relevance/collections.ts', import.meta.url);
  await using web = await startWeb({ hosts: 1, site, siteOptions: { collection } });
  await using product = await startProduct({ env: { ROLLCALL_DATA_DIR: MODEL_CACHE } });
  const labels = new Map(cards.map(({ label }, number) => [cardUrlOf(web.origins[0], number), label]));
  for (const target of labels.keys()) await product.request('POST', '/v1/submissions', { target });

  const teach = async (lessons) => {
    const agents = await product.sql('SELECT id, card_url FROM agent');
    const ids = new Map(agents.map(({ id, card_url: cardUrl }) => [labels.get(cardUrl), id]));
    const forgetting = new AsyncDisposableStack();
    for (const { query, relevant } of lessons) {
      const path = `/v1/agents/${ids.get(relevant[0])}/needs`;
      const { id } = await product.request('POST', path, { text: query.slice(0, MAX_NEED_CHARS) });
      forgetting.defer(() => product.request('DELETE', `${path}/${id}`));
    }
    return forgetting;
  };
  const evaluate = async (method, search) => {
    const ask = (some) => answersTo(some, search);
    const target = (limits) => (method === DEFAULT_MODEL ? limits : undefined);
    heading(`${collection}, ${cards.length} agents: ${method}`);
    await REPORTS[collection](await ask(queries), { method, cards, ask, teach, target });
  };
  const rollcall = async (q) => {
    const { items } = await product.request('GET', `/v1/search?${new URLSearchParams({ q, limit: DEPTH })}`);
    return items.map(({ cardUrl, fit }) => ({ label: labels.get(cardUrl), fit }));
  };

  for (const [method, search] of Object.entries(await baselines(product.sql, cards, DEPTH)))
    await evaluate(method, search);
  await untilSearchable(product, { mode: 'keyword', agents: cards.length });
  await evaluate(KEYWORDS, rollcall);
  for (const model of models) {
    for (const role of ['api', 'worker']) {
      await product.stop(role);
      await product.start(role, { ROLLCALL_EMBEDDING_MODEL: model });
    }
    await untilSearchable(product, { mode: 'hybrid', agents: cards.length });
    await evaluate(model, rollcall);
  }
}
