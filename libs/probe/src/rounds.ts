import type { Deferral, Visit } from '@app/egress';
import { LRUCache } from 'lru-cache';
import type { Answer } from './answer.js';
import type { ProbeTarget } from './target.js';

export type Heard = Answer | Deferral;

/** The cards that name one endpoint come due together, so its round is not the one evicted. */
const MAX_ROUNDS = 1000;

/** The answers of one endpoint at about one time. Each question is asked once, whoever wants to know. */
export class Round {
  readonly #answers = new Map<string, { heard: Promise<Heard>; foreign: boolean }>();
  readonly readers = new Set<string>();
  readonly startedAt = performance.now();
  inFlight = 0;

  /** `freshFor` is the visit that started this round because it would take no earlier answer. */
  constructor(readonly freshFor?: Visit) {}

  /** A deferral is shared only within a lane, so that other sites' cards cannot hold up a host's own. */
  async hear(question: string, ask: () => Promise<Heard>, foreign: boolean): Promise<Heard> {
    for (let shared; (shared = this.#answers.get(question));) {
      // If the visit that asked was aborted, the question falls to the first that still wants it answered.
      const heard = await shared.heard.catch(() => undefined);
      if (heard && ('kind' in heard || shared.foreign === foreign)) return heard;
    }
    const heard = this.#ask(question, ask);
    this.#answers.set(question, { heard, foreign });
    return heard;
  }

  async #ask(question: string, ask: () => Promise<Heard>): Promise<Heard> {
    let heard: Heard | undefined;
    this.inFlight += 1;
    try {
      heard = await ask();
      return heard;
    } finally {
      this.inFlight -= 1;
      if (!heard || !('kind' in heard)) this.#answers.delete(question);
    }
  }
}

/** Lets the cards that name one endpoint share its answers, without any card hearing the same one twice. */
export class Rounds {
  readonly #latest = new LRUCache<string, Round>({ max: MAX_ROUNDS });

  join(key: string, target: ProbeTarget, maxAgeMs: number, freshFor: Visit | undefined): Round {
    const reader = `${target.path} ${target.cardUrl}`;

    let round = this.#latest.get(key);
    if (
      !round ||
      !this.#isCurrent(round, maxAgeMs) ||
      round.readers.has(reader) ||
      (freshFor && freshFor !== round.freshFor)
    ) {
      round = new Round(freshFor);
      this.#latest.set(key, round);
    }
    round.readers.add(reader);
    return round;
  }

  #isCurrent({ inFlight, startedAt }: Round, maxAgeMs: number): boolean {
    return inFlight > 0 || performance.now() - startedAt < maxAgeMs;
  }
}
