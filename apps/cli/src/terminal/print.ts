import { inert, inertJson } from './inert.js';

export type View<Result> = (result: Result) => string;

export function printLine(text: string): void {
  if (text) process.stdout.write(`${text}\n`);
}

/** The one way in which a result reaches standard output. */
export function print<Result>(result: Result, view: View<Result>, { json }: { json?: boolean }): void {
  printLine(json ? inertJson(result ?? {}, 2) : view(inert(result)));
}
