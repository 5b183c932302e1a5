// The forms that change one agent. manage.ts decides which of them its page offers.
import { labelList } from '@app/base';
import {
  CreateBlock,
  DeleteAgent,
  DeleteTestMessage,
  ForgetNeed,
  GetAgent,
  GetAgentSummary,
  ListNeeds,
  ListTestMessages,
  RestoreAgent,
  SetTestMessage,
  TeachNeed,
  UpdateAgent,
} from '@app/operations';
import type { Agent } from '@app/registry';
import { SEEN_BY } from '../components/status.js';
import { literal, phrase } from '../components/text.js';
import { action, type Values } from '../console/action.js';
import { choice, hidden, labels, longText, text } from '../console/fields.js';
import { may, type PageContext } from '../console/screen.js';
import { type Content, html } from '../html.js';
import { reviewForms } from './review.js';

/** In a private registry, a host's owner may change its agents and not read them. */
const back = (context: PageContext) =>
  may(context, GetAgent) ? `/agents/${encodeURIComponent(context.params.id ?? '')}` : '/my-agents';

/**
 * Names the agent above a form, and says what the form will do. Whoever has no say over the agent is refused.
 * The form's fields hold what `valuesOf` gives, or else the agent's host.
 */
const about =
  (effect: Content, valuesOf?: (agent: Agent) => Values) =>
  async (context: PageContext): Promise<{ about: Content; values?: Values }> => {
    const { id, name, host, cardUrl } = await context.run(GetAgentSummary, { id: context.params.id });
    return {
      about: html`<p><b>${phrase(name)}</b><br />${literal(cardUrl)}</p>
        <p>${effect}</p>`,
      values: valuesOf && may(context, GetAgent) ? valuesOf(await context.run(GetAgent, { id })) : { host },
    };
  };

export const Remove = action({
  path: '/agents/:id/remove',
  runs: DeleteAgent,
  title: 'Remove this agent?',
  button: 'Remove',
  destroys: true,
  prepare: about('It leaves search at once, and no crawl lists it again. You can restore it later.'),
  back,
  done: 'The agent was removed.',
});

export const Restore = action({
  path: '/agents/:id/restore',
  runs: RestoreAgent,
  title: 'Restore this agent',
  button: 'Restore',
  prepare: about('It is listed again, and checked at once.'),
  back,
  done: 'The agent is listed again, and is being checked.',
});

export const Block = action({
  path: '/agents/:id/block',
  runs: CreateBlock,
  title: 'Block this agent?',
  button: 'Block',
  destroys: true,
  fields: {
    reach: choice('What to block', { agent: 'Only this agent', host: 'Every agent on its host' }),
    host: hidden('Host'),
    reason: text('Reason', { hint: 'A note for moderators.' }),
  },
  prepare: about('What is blocked is removed and sent no request, until the block is lifted.'),
  input: ({ id, reach, host, reason }) => (reach === 'host' ? { host, reason } : { agentId: id, reason }),
  back,
  done: ({ kind, value }) => (kind === 'agent' ? 'The agent was blocked.' : `${value} was blocked.`),
});

export const Label = action({
  path: '/agents/:id/labels',
  runs: UpdateAgent,
  title: 'Label this agent',
  button: 'Save labels',
  fields: { labels: labels('Labels', { hint: 'Each as `name:value`, with commas between them.' }) },
  prepare: about('Search can filter by labels. Those that come from a source stay.', (agent) => ({
    labels: labelList(agent.labels).join(', '),
  })),
  back,
  done: 'The labels were saved.',
});

export const SetVisibility = action({
  path: '/agents/:id/visibility',
  runs: UpdateAgent,
  title: 'Choose who sees this agent',
  button: 'Save',
  fields: { visibility: choice('Seen by', SEEN_BY) },
  prepare: about('To anyone who may not see it, it is as if it had never been listed.', ({ visibility }) => ({
    visibility,
  })),
  back,
  // A moderator may just have hidden it from themselves.
  next: ({ team, visibility }, context) =>
    visibility === 'everyone' || context.caller.has('admin') || context.caller.teams.includes(team ?? '')
      ? back(context)
      : '/',
  done: ({ visibility }) =>
    visibility === 'team'
      ? 'Only its team and the admins now see the agent.'
      : 'Everyone now sees the agent.',
});

const idIn = (typed: string) => /\/agents\/([^/?#]+)/.exec(typed)?.[1] ?? (typed || null);

export const Deprecate = action({
  path: '/agents/:id/deprecate',
  runs: UpdateAgent,
  title: 'Deprecate this agent',
  button: 'Deprecate',
  fields: {
    replacedBy: text(
      'Successor',
      { hint: 'The address of its page here, or its id. Leave it empty if there is none.' },
      idIn,
    ),
  },
  prepare: about('It stays listed, and callers are told to move on.', ({ replacedBy }) => ({ replacedBy })),
  input: (given) => ({ ...given, deprecated: true }),
  back,
  done: 'The agent is deprecated.',
});

export const Undeprecate = action({
  path: '/agents/:id/undeprecate',
  runs: UpdateAgent,
  title: 'End the deprecation',
  button: 'End the deprecation',
  prepare: about('Callers are no longer told to move on.'),
  input: (given) => ({ ...given, deprecated: false }),
  back,
  done: 'The agent is no longer deprecated.',
});

export const { Approve, Reject } = reviewForms('/agents/:id', back);

export const Teach = action({
  path: '/agents/:id/needs',
  runs: TeachNeed,
  title: 'Teach search a need',
  button: 'Teach',
  fields: { text: text('Need', { required: true, placeholder: 'My delivery never came' }) },
  prepare: about('A search for this need, or for one like it, will find the agent.'),
  back,
  done: 'Search now finds the agent for that need.',
});

const quoted = (said?: { text: string }) => said && html`<q>${phrase(said.text, 500)}</q>`;

export const Forget = action({
  path: '/agents/:id/needs/:needId/forget',
  runs: ForgetNeed,
  title: 'Forget this need?',
  button: 'Forget',
  destroys: true,
  async prepare(context) {
    const { id, needId } = context.params;
    const need = (await context.run(ListNeeds, { id })).items.find((each) => each.id === needId);
    return about(['Search forgets that it was taught ', quoted(need) ?? 'this need', '.'])(context);
  },
  back,
  done: 'Search has forgotten that need.',
});

export const SendDaily = action({
  path: '/agents/:id/test-message',
  runs: SetTestMessage,
  title: 'Set a test message',
  button: 'Send it daily',
  fields: {
    text: longText('Message', {
      required: true,
      hint: 'It starts the agent, so choose one that changes nothing.',
    }),
  },
  prepare: about('It is sent now and then daily, and replaces any message that the endpoint has.'),
  input: ({ id, ...given }) => ({ ...given, agentId: id }),
  back,
  done: 'The test message is set, and is being sent.',
});

export const StopSending = action({
  path: '/agents/:id/test-messages/:messageId/stop',
  runs: DeleteTestMessage,
  title: 'Stop this test message?',
  button: 'Stop',
  destroys: true,
  async prepare(context) {
    const { id, messageId } = context.params;
    const { items } = await context.run(ListTestMessages, { agentId: id });
    return about([
      'It is no longer sent ',
      quoted(items.find((each) => each.id === messageId)) ?? 'this message',
      '.',
    ])(context);
  },
  input: ({ messageId }) => ({ id: messageId }),
  back,
  done: 'The test message was stopped.',
});

export const AGENT_ACTIONS = [
  Approve,
  Block,
  Deprecate,
  Forget,
  Label,
  Reject,
  Remove,
  Restore,
  SendDaily,
  SetVisibility,
  StopSending,
  Teach,
  Undeprecate,
];
