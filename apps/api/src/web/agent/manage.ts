import type { Caller } from '@app/access';
import { labelList } from '@app/base';
import { isPushed } from '@app/discovery';
import { addresseeOf } from '@app/monitor';
import { ListNeeds, ListTestMessages } from '@app/operations';
import { type Agent, type AgentSummary, LASTING_REMOVALS, reviewFinding } from '@app/registry';
import { facts, section, separated } from '../components/blocks.js';
import { deprecation, SEEN_BY } from '../components/status.js';
import { externalLink, literal, message, phrase, time } from '../components/text.js';
import { may, type PageContext } from '../console/screen.js';
import { buttons } from '../console/tables.js';
import { type Content, html, type Html } from '../html.js';
import type { WebPage } from '../pages.js';
import * as actions from './actions.js';

/** What is set now, beside the buttons that change it. */
const setting = (now: Content, ...offered: Content[]): Html =>
  html`<div class="setting">
    <div>${now}</div>
    ${buttons(...offered)}
  </div>`;

const faint = (words: string) => html`<span class="faint">${words}</span>`;

/** The part of an agent's page that changes it. It offers only what this caller may do, and is absent for a stranger. */
export async function manage(context: PageContext, agent: Agent): Promise<Content> {
  const { caller } = context;
  if (!caller.has('moderate') && !caller.looksAfter(agent)) return undefined;
  const { id, team, visibility, deprecated } = agent;
  // Anyone with a host can be its owner, so an owner does not speak for the organisation.
  const isInsider = !caller.owner;
  const [needs, messages] = await Promise.all([
    isInsider && taughtNeeds(context, agent),
    testMessages(context, agent),
  ]);
  const labels = separated(labelList(agent.labels).map((label) => literal(label)));
  return section(
    'manage',
    'Manage',
    facts({
      Labels:
        isInsider &&
        setting(
          labels.length > 0 ? labels : faint('None'),
          actions.Label.button(context, { id }, 'Edit labels'),
        ),
      'Seen by':
        isInsider &&
        (team !== null || visibility === 'team') &&
        setting(SEEN_BY[visibility], actions.SetVisibility.button(context, { id }, 'Choose who sees it')),
      Deprecation: deprecated
        ? setting(
            deprecation(agent),
            actions.Deprecate.button(context, { id }, 'Name a successor'),
            actions.Undeprecate.button(context, { id }),
          )
        : setting(faint('Not deprecated'), actions.Deprecate.button(context, { id })),
      'Taught needs': needs,
      'Test message': messages,
      Listing: setting(
        ['Listed ', time(agent.listedAt)],
        agent.review === 'approved' &&
          context.settings.review === 'required' &&
          actions.Reject.button(context, { id }),
        actions.Remove.button(context, { id }),
        actions.Block.button(context, { id }),
      ),
    }),
  );
}

async function taughtNeeds(context: PageContext, { id }: Agent): Promise<Content> {
  const { items } = await context.run(ListNeeds, { id });
  return [
    items.map((need) =>
      setting(phrase(need.text, 200), actions.Forget.button(context, { id, needId: need.id })),
    ),
    setting(items.length === 0 && faint('None'), actions.Teach.button(context, { id }, 'Teach a need')),
  ];
}

const WHO_SETS_MESSAGES = html`<span class="faint"
  >None. Whoever runs its endpoint sets one here. Yours go under <code>testMessages</code> in the policy
  file.</span
>`;

async function testMessages(context: PageContext, agent: Agent): Promise<Content> {
  const { id } = agent;
  if (!may(context, ListTestMessages)) return undefined;
  const { items } = await context.run(ListTestMessages, { agentId: id });
  const offer =
    maySetMessage(context.caller, agent) && actions.SendDaily.button(context, { id }, 'Set a test message');
  const shown = items.map(({ id: messageId, text, result, setBy }) =>
    setting(
      html`${phrase(text, 200)}
        <p class="faint">
          ${result ? ['Sent ', time(result.sentAt), '. ', message(result.detail)] : 'Not sent yet.'}
        </p>`,
      setBy !== 'operator' && actions.StopSending.button(context, { id, messageId }),
    ),
  );
  if (offer) return [shown, setting(items.length === 0 && faint('None'), offer)];
  return items.length === 0 && context.caller.has('admin') ? setting(WHO_SETS_MESSAGES) : shown;
}

/** It is the endpoint that does the work, so an owner needs one on their own host. The operator's are in the policy file. */
function maySetMessage(caller: Caller, agent: Agent): boolean {
  const isOwn = ({ url }: { url: string }) => caller.looksAfter({ ...agent, cardUrl: url });
  return caller.looksAfter(agent) && agent.interfaces.map(addresseeOf).some(isOwn);
}

/** For an agent that is not approved. The tag ties an approval to the state that this page shows. */
export function reviewNotice(context: PageContext, agent: Agent): Content {
  const { id, review, reviewTag } = agent;
  const finding = reviewFinding(agent);
  return (
    finding &&
    html`<div class="notice warning">
      ${setting(message(finding.message), actions.Approve.form(context, { id }, { tag: reviewTag }), review === 'pending' && actions.Reject.button(context, { id }))}
    </div>`
  );
}

/** The button or link with which this caller can have a removed agent listed again, if any. */
export function relistButton(context: PageContext, { id, cardUrl, removal }: AgentSummary): Content {
  if (removal?.restorable) return actions.Restore.button(context, { id });
  if (removal?.reason === 'blocked')
    return (
      context.caller.has('moderate') && html`<a class="button" href="/operator/blocks">See the blocks</a>`
    );
  const isLasting = LASTING_REMOVALS.some((reason) => reason === removal?.reason);
  return (
    !isLasting &&
    !isPushed(cardUrl) &&
    context.caller.has('submit') &&
    html`<a class="button" href="/submit?target=${encodeURIComponent(cardUrl)}">Submit it again</a>`
  );
}

/** What stands in place of a removed agent's page, for those who have a say over it. */
export function removedPage(context: PageContext, agent: AgentSummary): WebPage {
  const { name, cardUrl, removal } = agent;
  return {
    title: name,
    unlisted: true,
    body: html`<div class="blank">
      <h1>${phrase(name)} is no longer listed</h1>
      <p>${externalLink(cardUrl)}</p>
      ${removal && html`<p>${message(removal.detail)} That was ${time(removal.at)}.</p>`}
      ${buttons(relistButton(context, agent), html`<a class="button" href="/">Search agents</a>`)}
    </div>`,
  };
}
