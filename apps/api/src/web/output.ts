/** What an operation gives, and so what its page has to show. */
export type OutputOf<Operation extends { run(call: never): unknown }> = Awaited<ReturnType<Operation['run']>>;
