import { Command } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { annotatingCommands } from './commands/annotating.js';
import { callCommand } from './commands/call.js';
import { cardsCommand, pushCommand } from './commands/cards.js';
import { eventsCommand } from './commands/events.js';
import { exportCommand } from './commands/export.js';
import { keysCommand } from './commands/keys.js';
import { moderationCommands } from './commands/moderation.js';
import { needsCommand } from './commands/needs.js';
import { owningCommands } from './commands/owning.js';
import { readingCommands } from './commands/reading.js';
import { runningCommands } from './commands/running.js';
import { sourcesCommand } from './commands/sources.js';
import { importCommand, importsCommand, refreshCommand, submitCommand } from './commands/submitting.js';
import { teamsCommand } from './commands/teams.js';
import { validateCommand } from './commands/validate.js';
import { webhooksCommand } from './commands/webhooks.js';
import { EXIT_MEANINGS } from './exit-code.js';

// A command imports heavy work only when it runs, so none pays for another's libraries.
const SECTIONS = {
  'Run:': runningCommands,
  'Find:': [...readingCommands, callCommand, eventsCommand, exportCommand],
  'Publish:': [
    validateCommand,
    submitCommand,
    refreshCommand,
    pushCommand,
    cardsCommand,
    ...annotatingCommands,
    ...owningCommands,
  ],
  'Administer:': [
    importCommand,
    importsCommand,
    sourcesCommand,
    webhooksCommand,
    keysCommand,
    teamsCommand,
    needsCommand,
    ...moderationCommands,
  ],
};

export const ENVIRONMENT = {
  ROLLCALL_URL: 'the registry to ask; by default, the one on this machine',
  ROLLCALL_TOKEN: 'its key; for the one on this machine, the admin token is found',
};

function helpLines(meanings: Record<string, string>): string {
  const width = Math.max(...Object.keys(meanings).map((name) => name.length));
  return Object.entries(meanings)
    .map(([name, meaning]) => `  ${name.padEnd(width)}  ${meaning}`)
    .join('\n');
}

const EPILOGUE = `
Examples:
  rollcall serve --local
  rollcall submit example.com
  rollcall search refund an order
  rollcall validate agent-card.json

Environment:
${helpLines(ENVIRONMENT)}

Exit codes:
${helpLines(EXIT_MEANINGS)}`;

const subcommandTerm = (command: Command) =>
  `${command.name()} ${command.usage()}`.replace(/ \[(options|command)]/g, '');

/** Commander passes none of this down to commands that were made apart. */
function prepare(command: Command, path: string): void {
  command
    .exitOverride()
    .configureHelp({ subcommandTerm })
    .showHelpAfterError(`"${path} --help" shows how to use it.`);
  for (const member of command.commands) prepare(member, `${path} ${member.name()}`);
}

export const program = new Command('rollcall')
  .description(manifest.description)
  .version(manifest.version)
  .addHelpText('after', EPILOGUE);
for (const [title, commands] of Object.entries(SECTIONS)) {
  for (const command of commands) program.addCommand(command.helpGroup(title));
}
program.helpCommand(true);
prepare(program, 'rollcall');
