import { Command, InvalidArgumentError } from 'commander';
import { connect } from '../client/connect.js';
import { findAgentId } from '../client/find-agent.js';
import {
  routeRunner,
  DEFAULT_LIMIT,
  type Input,
  pagesOf,
  type RouteName,
  type Run,
} from '../client/rest-client.js';
import { EXIT } from '../exit-code.js';
import { print, type View } from '../terminal/print.js';
import { listView, type ListView } from '../terminal/views.js';

interface CommandUsage {
  /** What the summary leaves out, for the command's own help. */
  details?: string;
  /** Flags and what they mean. A flag is named after its REST parameter; one that takes a `<list>` may be repeated. */
  options?: Record<string, string>;
  /** Command lines, less the word `rollcall`. */
  examples: string[];
}

const NUMERIC = /<(count|seconds)>/;

const AGENT_HELP = "the agent's id, card URL, host or whole name";
export const DATA_DIR_OPTION = {
  '--data-dir <folder>': "the local registry's data folder (ROLLCALL_DATA_DIR)",
};
export const LABELS_OPTION = { '--labels <list>': 'labels for its agents, such as env:prod' };
export const JSON_OPTION = { '--json': 'print JSON, for scripts' };

function wholeNumber(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.');
  return Number(text);
}

/** An unset shell variable must not turn `keys revoke "$ID"` into a request to another route. */
function notBlank(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It is empty.');
  return text;
}

const appended = (text: string, earlier?: string) => (earlier ? `${earlier},${text}` : text);

/** A command with its arguments, options and examples. `usage` is as in help: `add <name>`. */
export function command(
  usage: string,
  summary: string,
  { details, options = {}, examples }: CommandUsage,
): Command {
  const [name, ...args] = usage.split(' ');
  const made = new Command(name).summary(summary).description(details ? `${summary}\n\n${details}` : summary);
  for (const argument of args) {
    if (argument.includes('...')) made.argument(argument);
    else made.argument(argument, argument === '<agent>' ? AGENT_HELP : '', notBlank);
  }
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

/** Commands under one name. Given alone, the name runs the first. */
export function group(name: string, summary: string, ...commands: Command[]): Command {
  const made = new Command(name).description(summary);
  for (const [index, member] of commands.entries()) made.addCommand(member, { isDefault: index === 0 });
  made.hook('preSubcommand', ({ args: [first] }, chosen) => {
    const isSlip =
      first && !first.startsWith('-') && first !== chosen.name() && chosen.registeredArguments.length === 0;
    if (isSlip)
      made.error(
        `error: unknown command '${first}'. Try ${commands.map((member) => member.name()).join(', ')}.`,
      );
  });
  return made.addHelpText(
    'after',
    `\n"rollcall ${name}" alone runs "${commands[0]?.name()}". Each command's --help has examples.`,
  );
}

interface ApiCommand<Result> extends CommandUsage {
  run: RouteName | Run<Result>;
  view: View<Result>;
  /** Whether a proper answer is bad news all the same, which makes the exit code 1. */
  failed?: (result: Result) => boolean;
}

type Given = Input & { json?: true; dataDir?: string; agent?: string };

/** A command's options and arguments by name. */
function givenTo(made: Command): Given {
  const given: Given = { ...made.opts() };
  for (const [index, argument] of made.registeredArguments.entries())
    given[argument.name()] = [made.processedArgs[index] ?? []].flat().join(' ') || undefined;
  return given;
}

/** A command that asks the registry and shows its answer. An `<agent>` or `--agent` arrives as `agentId`. */
export function apiCommand<Result>(usage: string, summary: string, spec: ApiCommand<Result>): Command {
  const run = typeof spec.run === 'string' ? routeRunner<Result>(spec.run) : spec.run;
  const options = { ...spec.options, ...JSON_OPTION, ...DATA_DIR_OPTION };
  const made = command(usage, summary, { ...spec, options });
  return made.action(async () => {
    const { json, dataDir, agent, ...input } = givenTo(made);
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

/** A command that shows one of the registry's lists as a table. */
export function listCommand<Row>(
  usage: string,
  summary: string,
  spec: CommandUsage & ListView<Row> & { path: string },
) {
  const options = { ...spec.options, ...PAGING_OPTIONS };
  return apiCommand(usage, summary, { ...spec, options, run: pagesOf<Row>(spec.path), view: listView(spec) });
}
