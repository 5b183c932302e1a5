export const DEPTH = 5;

const gain = (hits) => hits.reduce((sum, hit, rank) => sum + (hit ? 1 / Math.log2(rank + 2) : 0), 0);

/** The mean over answers, each `{ relevant, found }` with the labels of the best `DEPTH` results. */
const mean = (measure) => (answers) =>
  answers.reduce((sum, answer) => sum + measure(answer), 0) / answers.length;

const hitsOf = ({ relevant, found }) => found.map((label) => relevant.includes(label));

export const ndcg = mean((answer) => gain(hitsOf(answer)) / gain(answer.relevant.slice(0, DEPTH)));
export const recall = mean((answer) => hitsOf(answer).filter(Boolean).length / answer.relevant.length);
export const percentHit = mean((answer) => 100 * hitsOf(answer).includes(true));
export const percentEmpty = mean(({ found }) => 100 * (found.length === 0));
