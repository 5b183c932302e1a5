import type { Answer } from './answer.js';
import type { EmptySend } from './plan.js';
import type { Question, Route } from './question.js';
import type { ProbeReason } from './reasons.js';

/** Reasoning that needs requests but makes none: it yields each question and is resumed with the answer. */
export type Inquiry<Result> = Generator<Question, Result, Answer>;

export interface Lookup {
  route: Route;
  answer: Answer;
}

export interface Conclusion extends Lookup {
  reason: ProbeReason;
  emptySend?: EmptySend;
}
