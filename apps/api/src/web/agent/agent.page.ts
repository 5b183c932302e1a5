import { count, counted, labelList } from '@app/base';
import type { ApiKeyPlace, Finding, Skill } from '@app/card';
import { isPushed } from '@app/discovery';
import type { GetChecks, OutputOf } from '@app/operations';
import { type Agent, audienceOf, EVERYONE, isLeftToHost, sees } from '@app/registry';
import { annotatedCard, noteId } from '../components/annotated-card.js';
import { copyable, facts, section, separated } from '../components/blocks.js';
import { whatToFix } from '../components/findings.js';
import { deprecation, mark, SEEN_BY } from '../components/status.js';
import { externalLink, literal, message, paragraph, phrase, time } from '../components/text.js';
import { buttons } from '../console/tables.js';
import { type Content, html, type Html, within } from '../html.js';
import { claimHref, hostHref, searchHref } from '../links.js';
import type { WebPage } from '../pages.js';
import { calling } from './calling.js';
import { timeline, type Versions } from './changes.js';
import { checkHistory, verdict } from './health.js';

const SKILL_ROOM = { maxSkills: 6, maxBytes: 9000, maxDescription: 300 };
const MAX_CHANGE_BYTES = 6000;
const MAX_LISTED = 6;

interface AgentView {
  agent: Agent;
  checks: OutputOf<typeof GetChecks>;
  versions: Versions;
  apiKey?: ApiKeyPlace;
  /** Absent in a private registry, where a README could not load the badge. */
  publicUrl?: string;
  mayRefresh: boolean;
  reviewNotice: Content;
  /** The section for those who may change the agent. */
  manage: Content;
}

const pauseNotice = ({ pause }: Agent) =>
  pause &&
  html`<p class="notice warning">
    ${literal(pause.url)} answered ${pause.status} ${time(pause.since)}, and asked for a pause. Checks resume
    ${time(pause.until)}.
  </p>`;

export function agentPage({
  agent,
  checks,
  versions,
  apiKey,
  publicUrl,
  mayRefresh,
  reviewNotice,
  manage,
}: AgentView): WebPage {
  const { id, name, host, health, skills, findings } = agent;
  return {
    title: name,
    body: html`<header class="title">
        <div>
          <h1>${phrase(name)}</h1>
          <p class="origin">
            ${separated([mark(health.status), health.lastCheck?.leavesSearchAt && mark('warning', 'last check failed'), literal(host), health.checkedAt && ['checked ', time(health.checkedAt)]], ' · ')}
          </p>
        </div>
        ${buttons(
          mayRefresh &&
            html`<form method="post" action="/agents/${id}/refresh"><button>Check again now</button></form>`,
          manage && html`<a class="button" href="#manage">Manage</a>`,
        )}
      </header>
      ${reviewNotice} ${agent.deprecated && html`<p class="notice warning">${deprecation(agent)}</p>`}
      <div class="agent-layout">
        <div>
          <div class="intro">${paragraph(agent.description, 1200)}</div>
          ${section('skills', html`What it does <span class="amount">${count(skills.length)}</span>`, skillList(id, skills, 0, SKILL_ROOM))}
          ${section('health', 'Whether it works', [verdict(health), pauseNotice(agent), checkHistory(checks)])}
          ${section('control', 'Who controls it', control(agent))}
          ${section('call', 'How to call it', calling(agent, apiKey))}
          ${section('changes', 'What changed', [
            timeline(id, versions, MAX_CHANGE_BYTES),
            versions.total > 1 &&
              html`<p><a class="button" href="/agents/${id}/versions">All ${versions.total} versions</a></p>`,
          ])}
          ${whatToFix(
            findings,
            (finding) => finding.path && findingHref(agent, finding),
            findings.length > 0
              ? html`<p><a class="button" href="/agents/${id}/card">See these in the card</a></p>`
              : html`<p class="faint">Nothing: the card and the way it is served pass every rule.</p>`,
          )}
          ${manage}
        </div>
        <aside aria-label="About this agent">
          ${contents(agent)} ${details(agent)}
          ${publicUrl && sees(EVERYONE, audienceOf(agent)) && badge(id, publicUrl)}
        </aside>
      </div>`,
  };
}

const contents = ({ id, findings }: Agent): Html =>
  html`<nav class="contents" aria-label="On this page">
    <a href="#skills">What it does</a> <a href="#health">Whether it works</a>
    <a href="#control">Who controls it</a> <a href="#call">How to call it</a>
    <a href="#changes">What changed</a>
    <a href="#findings">What to fix <span class="amount">${count(findings.length)}</span></a>
    <a href="/agents/${id}/card">The card</a>
  </nav>`;

function details(agent: Agent): Html {
  const list = (values: string[]) =>
    separated([
      ...values.slice(0, MAX_LISTED).map((value) => phrase(value, 80)),
      values.length > MAX_LISTED && '…',
    ]);
  return facts({
    "Agent's version": agent.version && phrase(agent.version, 40),
    Authentication: agent.auth.length > 0 ? list(agent.auth) : 'None declared',
    Payment: list(agent.payment),
    Capabilities: list(agent.capabilities),
    Accepts: list(agent.inputModes),
    Produces: list(agent.outputModes),
    'Required extensions': list(agent.requiredExtensions),
    Documentation: agent.documentationUrl && externalLink(agent.documentationUrl),
    'Base URL for SDK clients': agent.baseUrl && literal(agent.baseUrl),
    Listed: html`${time(agent.listedAt)} · <a href="/v1/agents/${agent.id}">JSON</a>`,
  });
}

function badge(id: string, publicUrl: string): Html {
  const image = `/v1/agents/${id}/badge.svg`;
  return html`<details class="badge">
    <summary>README badge <img src="${image}" alt="" height="20" /></summary>
    ${copyable("the badge's Markdown", `[![A2A status](${publicUrl}${image})](${publicUrl}/agents/${id})`)}
  </details>`;
}

const SIGNATURES = {
  none: html`<span class="faint">The card is not signed.</span>`,
  verified: mark('live', 'verified'),
  unverified: mark('unconfirmed', 'unverified'),
};

/** What is known of the publisher, kept apart from what the card merely says. */
function control(agent: Agent): Html {
  const { host, cardUrl, servedFrom, provider, trust, foundBy, team, visibility } = agent;
  const link = (name: string, value: string) =>
    html`<a href="${searchHref([name, value], ['status', 'all'])}">${literal(value)}</a>`;
  return facts({
    Team: team && link('team', team),
    'Seen by': visibility === 'team' && SEEN_BY.team,
    Labels: separated(labelList(agent.labels).map((label) => link('label', label))),
    Host: html`${literal(host)} · <a href="${hostHref(host)}">All its agents</a>`,
    Card: isPushed(cardUrl) ? html`Pushed by its team, as ${literal(cardUrl)}` : externalLink(cardUrl),
    'Served from': servedFrom && externalLink(servedFrom),
    Owner:
      isLeftToHost(agent) &&
      !isPushed(cardUrl) &&
      (trust.ownerVerified
        ? html`${mark('live', 'verified')} Someone has proved control of this host.`
        : html`<span class="faint">Nobody has proved control of this host.</span>
            <a href="${claimHref(cardUrl)}">Claim it</a>`),
    Signature: [SIGNATURES[trust.signature], ' ', message(trust.signatureDetail ?? '')],
    Provider:
      provider &&
      html`${phrase(provider.organization)} ${provider.url && externalLink(provider.url)}
        <span class="faint">(the card's own word)</span>`,
    'Found through': html`${phrase(foundBy.hook)} <span class="faint">from</span> ${literal(foundBy.from)}`,
  });
}

const NOTE_PREFIX = 'finding';
const MAX_BYTES = 50_000;
const SKILLS_PAGE_ROOM = { maxSkills: 100, maxBytes: MAX_BYTES, maxDescription: 1500 };

/** A page for the part of an agent that its own page has no room for. */
const detailPage = ({ id, name }: Agent, title: string, content: Content): WebPage => ({
  title: `${title} of ${name}`,
  body: html`<div class="column">
    <p class="crumb"><a href="/agents/${id}">${phrase(name)}</a></p>
    <h1>${title}</h1>
    ${content}
  </div>`,
});

export function skillsPage(agent: Agent, from: number): WebPage {
  const { id, skills } = agent;
  const start = from < skills.length ? from : 0;
  const title = html`From number ${count(start + 1)} of ${count(skills.length)}
  ${start > 0 && html`<a href="/agents/${id}/skills">Back to the first</a>`}`;
  return detailPage(
    agent,
    'Skills',
    section('skills', title, skillList(id, skills, start, SKILLS_PAGE_ROOM)),
  );
}

export function versionsPage(agent: Agent, versions: Versions): WebPage {
  const { total, nextCursor } = versions;
  return detailPage(
    agent,
    'Versions',
    section('changes', `${count(total)} kept, the newest first`, [
      timeline(agent.id, versions, MAX_BYTES),
      nextCursor &&
        html`<p>
          <a class="button" rel="next" href="/agents/${agent.id}/versions?cursor=${nextCursor}"
            >Older versions</a
          >
        </p>`,
    ]),
  );
}

/** A finding's place on the card's page. */
const findingHref = ({ id, findings }: Agent, finding: Finding): string =>
  `/agents/${id}/card#${noteId(NOTE_PREFIX, findings, finding)}`;

export function cardPage(agent: Agent, text: string): WebPage {
  const { id, cardUrl, findings } = agent;
  const { markup, isWhole, anchors } = annotatedCard(text, findings, {
    name: NOTE_PREFIX,
    maxBytes: MAX_BYTES,
  });
  return detailPage(agent, 'Agent Card', [
    html`<p>
      Read from ${externalLink(cardUrl)}. ${!isWhole && 'It is too long to show whole.'}
      <a href="/v1/agents/${id}/card">Get it byte for byte</a>.
    </p>`,
    findings.length > 0 && whatToFix(findings, (finding) => anchors.get(finding)),
    section('card', 'The card', markup),
  ]);
}

const MAX_TAGS = 8;
const MAX_TAG_LENGTH = 60;
const MAX_EXAMPLES = 2;

function tag(name: string): Html {
  const label = phrase(name, MAX_TAG_LENGTH);
  if (name.length > MAX_TAG_LENGTH) return html`<span class="chip">${label}</span>`;
  return html`<a class="chip" href="${searchHref([name.includes(',') ? 'skill' : 'tag', name])}"
    >${label}</a
  >`;
}

function skill({ id, name, description, tags, examples }: Skill, maxDescription: number): Html {
  return html`<li>
    <h3>
      ${phrase(name || id)} ${name && id !== name && html`<span class="faint">${literal(id, 60)}</span>`}
    </h3>
    ${paragraph(description, maxDescription)}
    ${examples.slice(0, MAX_EXAMPLES).map((example) => html`<blockquote dir="auto">${phrase(example, 160)}</blockquote>`)}
    ${tags.length > 0 && html`<p class="chips">${tags.slice(0, MAX_TAGS).map(tag)}</p>`}
  </li>`;
}

interface Room {
  maxSkills: number;
  maxBytes: number;
  maxDescription: number;
}

/** The skills from position `from` that fit in the room, and a link to the rest. */
function skillList(agentId: string, skills: Skill[], from: number, room: Room): Content {
  if (skills.length === 0) return html`<p class="faint">The card lists no skills.</p>`;
  const shown = within(room.maxBytes, skills.slice(from, from + room.maxSkills), (one) =>
    skill(one, room.maxDescription),
  );
  const next = from + shown.length;
  return html`<ul class="skills">
      ${shown}
    </ul>
    ${next < skills.length && html`<p><a class="button" rel="next" href="/agents/${agentId}/skills?from=${next}">${counted(skills.length - next, 'more skill')}</a></p>`}`;
}
