export { notFound, Problem, problemSchema } from './problem.js';
export type { ProblemDocument } from './problem.js';
