import { Command, InvalidArgumentError } from 'commander';
import type { z } from 'zod';
import type { OperationSpec } from '@app/operations';
import { connect } from '../client/connect.js';
import { findAgentId } from '../client/find-agent.js';
import { type Page, readPages } from '../client/pages.js';
import { EXIT } from '../exit-code.js';
import type { Input, Method, RestClient } from '../rest-client.js';
import { print, type View } from '../terminal/print.js';
import { listView, type ListView } from '../views/list.js';

/** What an operation answers, and an item of its list. Types only: the command loads none of the server. */
export type Reply<Operation extends { spec: OperationSpec }> = z.output<Operation['spec']['output']>;
export type Item<Operation extends { spec: OperationSpec }> =
  Reply<Operation> extends Page<infer I> ? I : never;

export interface Usage {
  /** Flags and what they mean. A flag is named after its REST parameter; one that takes a `<list>` may be repeated. */
  options?: Record<string, string>;
  /** Command lines, less the word `rollcall`. */
  examples: string[];
}

/** A `:name` in the path takes the argument of that name, and the other arguments and options go with the request. */
type Route = `${Method} /${string}`;
export type Run<Result> = (client: RestClient, input: Input) => Promise<Result>;

interface Task<Result> extends Usage {
  run: Route | Run<Result>;
  view: View<Result>;
  /** Whether a proper answer is bad news all the same, which makes the exit code 1. */
  failed?: (result: Result) => boolean;
}

const DEFAULT_LIMIT = 20;
const NUMERIC = /<(count|seconds)>/;

export const AGENT_HELP = "the agent's id, card URL, host or whole name";
export const DATA_DIR_OPTION = {
  '--data-dir <folder>': "the local registry's data folder (ROLLCALL_DATA_DIR)",
};
export const JSON_OPTION = { '--json': 'print JSON, for scripts' };

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

const appended = (text: string, earlier?: string) => (earlier ? `${earlier},${text}` : text);

/** A command with its arguments, options and examples. `usage` is as in help: `add <name>`. */
export function command(usage: string, summary: string, { options = {}, examples }: Usage): Command {
  const [name, ...args] = usage.split(' ');
  const made = new Command(name).description(summary);
  for (const argument of args) made.argument(argument, argument === '<agent>' ? AGENT_HELP : undefined);
  for (const [flags, about] of Object.entries(options)) {
    if (NUMERIC.test(flags)) made.option(flags, about, wholeNumber);
    else if (flags.endsWith('<list>')) made.option(flags, about, appended);
    else made.option(flags, about);
  }
  return made.addHelpText(
    'after',
    ['\nExamples:', ...examples.map((line) => `  rollcall ${line}`)].join('\n'),
  );
}

/** Fills the path's parameters in, and gives the rest of the input. */
export function fill(template: string, input: Input): [path: string, rest: Input] {
  const rest = { ...input };
  const path = template.replaceAll(/:(\w+)/g, (_, name: string) => {
    delete rest[name];
    return encodeURIComponent(input[name] as string);
  });
  return [path, rest];
}

export function callOf<Result>(route: Route): Run<Result> {
  const [method, path] = route.split(' ') as [Method, string];
  return (client, input) => client.call(method, ...fill(path, input));
}

/** A command that asks the registry and shows its answer. An `<agent>` or `--agent` arrives as `agentId`. */
export function task<Result>(usage: string, summary: string, spec: Task<Result>): Command {
  const run = typeof spec.run === 'string' ? callOf<Result>(spec.run) : spec.run;
  const options = { ...spec.options, ...JSON_OPTION, ...DATA_DIR_OPTION };
  const made = command(usage, summary, { ...spec, options });
  return made.action(async () => {
    const args = made.registeredArguments.map((argument, index) => [
      argument.name(),
      [made.processedArgs[index] ?? []].flat().join(' ') || (argument.required ? ' ' : undefined),
    ]);
    const given = { ...made.opts(), ...Object.fromEntries(args) } as Input;
    const { json, dataDir, agent, ...input } = given as Input & {
      json?: true;
      dataDir?: string;
      agent?: string;
    };
    const client = connect({ dataDir });
    try {
      if (agent !== undefined) input.agentId = await findAgentId(client, agent);
      const result = await run(client, input);
      if (spec.failed?.(result)) process.exitCode = EXIT.failed;
      print(result, spec.view, { json });
    } catch (error) {
      // Replies are taken on trust, so this is how JSON of another shape shows.
      throw error instanceof TypeError
        ? client.stranger(`JSON that cannot be used (${error.message})`)
        : error;
    }
  });
}

export const PAGING_OPTIONS = {
  '--limit <count>': `the most to show (default ${DEFAULT_LIMIT})`,
  '--all': 'show all',
  '--cursor <cursor>': 'go on from the nextCursor of an earlier --json result',
};

export function pagesOf<Row>(template: string): Run<Page<Row>> {
  return (client, { limit = DEFAULT_LIMIT, all, ...input }) =>
    readPages(client, ...fill(template, input), all ? Infinity : Number(limit));
}

/** A command that shows one of the registry's lists as a table. */
export function listing<Row>(usage: string, summary: string, spec: Usage & ListView<Row> & { path: string }) {
  const options = { ...spec.options, ...PAGING_OPTIONS };
  return task(usage, summary, { ...spec, options, run: pagesOf<Row>(spec.path), view: listView(spec) });
}

/** Commands under one name. Given alone, the name runs the first. */
export function group(name: string, summary: string, ...commands: Command[]): Command {
  const made = new Command(name).description(summary);
  for (const [index, member] of commands.entries()) made.addCommand(member, { isDefault: index === 0 });
  return made.addHelpText(
    'after',
    `\n"rollcall ${name}" alone runs "${commands[0]?.name()}". Each command's --help has examples.`,
  );
}
