/**
 * The numbers that decide how results rank, on the scale of a cosine where they have one. They suit every known model.
 * docs/performance.md says which needs they were fitted on; `npm run bench -- relevance` measures a change.
 */
export const TUNING = {
  /** Of an agent's name in its own vector, beside the description's 1. A change needs a new `PASSAGES_VERSION`. */
  nameWeight: 0.6,
  /** In keyword scores, what the weaker of an agent's own row and its best skill adds to the stronger. */
  secondRowWeight: 0.5,
  /** In nearness, the share of the weaker of the two. A skill that its agent bears out counts for more. */
  secondRowShare: 0.4,
  /** What each of a need's words adds to nearness when a card has them all, and the most words that count. */
  weightPerWord: 0.025,
  mostWords: 12,
  /** Less relevance than this is noise. */
  floor: 0.1,

  /** A relevance that is a good fit whatever else matches. */
  goodFit: 0.715,
  /** A lead over the next agent counts this many times towards that. */
  leadWeight: 2,
  /** The next agent is taken to reach at least this, so that a small registry makes no fit look better. */
  leastRival: 0.37,
  /** A card whose matches count for less than this is too stuffed to be a good fit for a need. */
  leastCredit: 0.6,

  /** How far an agent's relevance moves towards that of the needs that it was taught. */
  taughtShare: 0.42,
  /** The most that it loses by that, for each need and in all. A need or two say little of what else it is for. */
  lossPerTaughtNeed: 0.033,
  taughtLoss: 0.1,
  /** In keyword mode, what their words count for beside a card's. Words that no need has count against them. */
  taughtWordsScale: 3,

  /** One site's cards are near-copies if they differ in at most this many words, and in a quarter of them at most. */
  nearCopyWords: 3,
};
