import type { CreateKey, ListKeys } from '@app/operations';
import { fields, paragraphs } from '../terminal/layout.js';
import { signal, when } from '../terminal/style.js';
import { group, type Item, listing, type Reply, task } from './task.js';

type Key = Item<typeof ListKeys>;

function stateOf({ revokedAt, expiresAt }: Key): string {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) < Date.now() ? 'expired' : 'active';
}

export const keysCommand = group(
  'keys',
  'issue and revoke keys',
  listing<Key>('list', 'list keys', {
    examples: ['keys'],
    path: '/v1/keys',
    none: 'No keys.',
    columns: [
      ['id', ({ id }) => id],
      ['state', (key) => signal(stateOf(key))],
      ['name', ({ name }) => name, 'cut'],
      ['scopes', ({ scopes }) => scopes.join(','), 'cut'],
      ['expires', ({ expiresAt }) => when(expiresAt), 'optional'],
    ],
  }),
  task<Reply<typeof CreateKey>>('add <name>', 'issue a key', {
    options: {
      '--scopes <list>': 'of read, submit, imports, webhooks, moderate and admin (default read,submit)',
      '--expires-at <time>': 'such as 2030-01-01T00:00:00Z',
    },
    examples: ['keys add ci --scopes read,imports'],
    run: 'POST /v1/keys',
    view: ({ id, name, scopes, expiresAt, key }) =>
      paragraphs(
        fields({ Id: id, Name: name, Scopes: scopes.join(', '), Expires: when(expiresAt), Key: key }),
        'The key is shown only now. This command takes it as ROLLCALL_TOKEN.',
      ),
  }),
  task('revoke <id>', 'revoke a key', {
    examples: ['keys revoke $ID'],
    run: 'DELETE /v1/keys/:id',
    view: () => 'The key is revoked.',
  }),
);
