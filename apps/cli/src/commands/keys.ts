import type { CreateKey, GetCaller, ListKeys, OutputOf } from '@app/operations';
import { coloured, fields, paragraphs, when } from '../terminal/layout.js';
import { apiCommand, group, listCommand } from './define.js';

type Key = OutputOf<typeof ListKeys>['items'][number];

function stateOf({ revokedAt, expiresAt }: Key): string {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) < Date.now() ? 'expired' : 'active';
}

export const keysCommand = group(
  'keys',
  'issue and revoke keys',
  listCommand<Key>('list', 'list keys', {
    examples: ['keys'],
    path: '/v1/keys',
    none: 'No keys.',
    columns: [
      ['id', ({ id }) => id],
      ['state', (key) => coloured(stateOf(key))],
      ['name', ({ name }) => name, 'cut'],
      ['scopes', ({ scopes }) => scopes.join(','), 'cut'],
      ['team', ({ team }) => team, 'cut'],
      ['expires', ({ expiresAt }) => when(expiresAt), 'optional'],
    ],
  }),
  apiCommand<OutputOf<typeof CreateKey>>('add <name>', 'issue a key', {
    options: {
      '--scopes <list>': 'of read, submit, imports, webhooks, moderate and admin (default read,submit)',
      '--team <team>': 'the team that it acts as a member of',
      '--expires-at <time>': 'such as 2030-01-01 or 2030-01-01T09:00:00Z',
    },
    examples: ['keys add ci --scopes read,imports'],
    run: 'POST /v1/keys',
    view: ({ id, name, scopes, team, expiresAt, key }) =>
      paragraphs(
        fields({
          Id: id,
          Name: name,
          Scopes: scopes.join(', '),
          Team: team,
          Expires: when(expiresAt),
          Key: key,
        }),
        'The key is shown only now. This command takes it as ROLLCALL_TOKEN.',
      ),
  }),
  apiCommand<OutputOf<typeof GetCaller>>('whoami', 'show whom your own key stands for, and its teams', {
    examples: ['keys whoami'],
    run: 'GET /v1/caller',
    view: ({ actor, teams }) =>
      fields({ Kind: actor.kind, Name: 'name' in actor && actor.name, Teams: teams.join(', ') }),
  }),
  apiCommand('revoke <id>', 'revoke a key', {
    examples: ['keys revoke $ID'],
    run: 'DELETE /v1/keys/:id',
    view: () => 'The key is revoked.',
  }),
);
