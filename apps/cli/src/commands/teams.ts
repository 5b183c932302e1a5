import type { Team } from '@app/registry';
import { type Input, routeRunner } from '../client/rest-client.js';
import { fields } from '../terminal/layout.js';
import { listView } from '../terminal/views.js';
import { apiCommand, group } from './define.js';

const teamView = ({ name, groups, prefixes, visibility: shownTo }: Team) =>
  fields({ Team: name, Groups: groups.join(', '), Prefixes: prefixes.join(', '), Visibility: shownTo });

/** A group's name may have a comma in it, as those from LDAP do, and is then written with `\,`. */
const itemsOf = (list: Input[string]) =>
  typeof list === 'string'
    ? list
        .split(/(?<!\\),/)
        .filter(Boolean)
        .map((item) => item.replaceAll('\\,', ','))
    : undefined;

export const teamsCommand = group(
  'teams',
  'say who looks after which agents',
  apiCommand('list', 'list teams', {
    examples: ['teams'],
    run: 'GET /v1/teams',
    view: listView<Team>({
      none: 'No teams.',
      columns: [
        ['team', ({ name }) => name],
        ['visibility', (team) => team.visibility],
        ['groups', ({ groups }) => groups.join(', '), 'cut'],
        ['prefixes', ({ prefixes }) => prefixes.join(', '), 'cut'],
      ],
    }),
  }),
  apiCommand<Team>('set <name>', 'add a team, or change what is given of one', {
    options: {
      '--groups <list>': "the identity provider's groups whose people are members",
      '--prefixes <list>': 'the URLs under which its cards are',
      '--visibility <visibility>': 'its agents\' default: "everyone" or "team"',
    },
    examples: [
      'teams set logistics --groups logistics-engineers --prefixes https://agents.example/logistics',
    ],
    async run(client, { name, groups, prefixes, ...given }) {
      // A forgotten option must not take a team's prefixes away, or show its next agents to everyone.
      const { items } = await client.call<{ items: Team[] }>('GET', '/v1/teams');
      const before = items.find((team) => team.name === name);
      return routeRunner<Team>('PUT /v1/teams/:name')(client, {
        name,
        groups: itemsOf(groups) ?? before?.groups,
        prefixes: itemsOf(prefixes) ?? before?.prefixes,
        visibility: given.visibility ?? before?.visibility,
      });
    },
    view: teamView,
  }),
  apiCommand('show <name>', 'show a team', {
    examples: ['teams show logistics'],
    run: 'GET /v1/teams/:name',
    view: teamView,
  }),
  apiCommand('remove <name>', 'delete a team and revoke its keys; hidden agents stay hidden', {
    examples: ['teams remove logistics'],
    run: 'DELETE /v1/teams/:name',
    view: () => 'The team is deleted.',
  }),
);
