import { Failure } from '#launcher/failure.js';
import { labelRecord } from '@app/base';
import type { Agent } from '@app/registry';
import { findAgentId } from '../client/find-agent.js';
import { routeRunner } from '../client/rest-client.js';
import { EXIT } from '../exit-code.js';
import { agentSummary } from '../terminal/views.js';
import { apiCommand } from './define.js';

const update = routeRunner<Agent>('PATCH /v1/agents/:agentId');

const label = apiCommand<Agent>('label <agent> [labels...]', 'add or change labels; "name:" takes one off', {
  options: { '--replace': 'take off all the others' },
  examples: ['label example.com env:prod tier:1', 'label example.com tier:', 'label example.com --replace'],
  async run(client, { agentId, labels = '', replace }) {
    const changes = (labels as string).split(/[\s,]+/).filter(Boolean);
    if (changes.some((change) => !change.includes(':')) || (changes.length === 0 && !replace))
      throw new Failure('Give each label as name:value, such as env:prod.', EXIT.usage);
    const before = replace
      ? {}
      : (await routeRunner<Agent>('GET /v1/agents/:agentId')(client, { agentId })).labels;
    const after = Object.entries({ ...before, ...labelRecord(changes) });
    return update(client, { agentId, labels: Object.fromEntries(after.filter(([, value]) => value !== '')) });
  },
  view: agentSummary,
});

const deprecate = apiCommand<Agent>('deprecate <agent>', 'tell callers to move off an agent', {
  options: { '--replaced-by <agent>': 'its successor', '--undo': 'it is no longer deprecated' },
  examples: ['deprecate v1.example.com --replaced-by v2.example.com', 'deprecate v1.example.com --undo'],
  async run(client, { agentId, replacedBy: successor, undo }) {
    const replacedBy = typeof successor === 'string' ? await findAgentId(client, successor) : undefined;
    return update(client, { agentId, deprecated: !undo, replacedBy });
  },
  view: agentSummary,
});

const visibility = apiCommand(
  'visibility <agent> <visibility>',
  'show an agent to "everyone", or only to its "team"',
  {
    examples: ['visibility payroll.example.com team'],
    run: update,
    view: agentSummary,
  },
);

export const annotatingCommands = [label, deprecate, visibility];
