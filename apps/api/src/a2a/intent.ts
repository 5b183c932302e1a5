import type { Part } from '@a2a-js/sdk';
import { Problem } from '@app/base';
import { isObject } from '@app/card';
import { SearchAgents } from '@app/operations';
import { boundedJson } from '../http/body.js';
import { SKILL_IDS, type SkillId } from '../skills/skills.js';

/** What a message asks for. */
interface Intent {
  skill: SkillId;
  parameters: object;
}

/** Google's ADK relays earlier turns as parts of their own, each labelled like this. */
const RELAYED_PART = /^(For context:|\[[^\]\n]{1,200}\] (said:|called tool |`[^`\n]{1,200}` tool returned))/;
/** CrewAI puts its context ahead of the request, in the same part, and a blank line between them. */
const CONTEXT_BLOCK = /^Context:\r?\n.*\n\r?\n/s;

const COMMAND = /^(?<verb>validate|submit):?\s+["'`<]?(?<target>[^\s"'`<>]{1,2048}?)["'`>]?[.!?]?$/i;
/** Sets "validate acme.example" apart from "validate invoices", which is a search. */
const ADDRESS = /:\/\/|\.\p{L}{2}|:\d+(\/|$)|^(localhost|\d+(\.\d+){3})(\/|$)/iu;

export function intentOf(parts: Part[]): Intent {
  const objects = parts.flatMap(({ content }) =>
    content?.$case === 'data' && isObject(content.value) ? [content.value] : [],
  );
  const named = objects.findLast((data) => 'skill' in data);
  if (named) return fromData(named);

  const text = parts.map(requestIn).findLast(Boolean);
  if (text) return fromText(text, objects.findLast(areSearchParameters));
  const data = objects.at(-1);
  if (data) return fromData(data);

  throw new Problem({
    status: 400,
    code: 'request-missing',
    detail: 'The message has no text or data part that asks for anything.',
    fix: `Say in a text part what you need an agent for, or send a data part whose "skill" is one of ${SKILL_IDS.join(', ')}.`,
  });
}

/** `skill` is also a search filter, so a value that names none of ours is looked for among listed agents. */
function fromData(data: Record<string, unknown>): Intent {
  const { skill: name, ...parameters } = data;
  const skill = SKILL_IDS.find((id) => typeof name === 'string' && stem(id) === stem(name));
  if (skill) return { skill, parameters };
  if (name === undefined || areSearchParameters(data)) return { skill: 'find-agents', parameters: data };
  throw new Problem({
    status: 400,
    code: 'skill-unknown',
    detail: 'The data part names no skill of this agent, and is not a search either.',
    fix: `Set "skill" to one of ${SKILL_IDS.join(', ')}.`,
  });
}

/** `find-agents`, `find_agents` and `findAgent` are one skill. */
const stem = (name: string) => name.toLowerCase().replaceAll(/[\s_-]|s$/g, '');

function fromText(text: string, filters?: object): Intent {
  // Many clients can send only text, and the card's examples show JSON.
  const data = parseObject(text);
  if (data && 'skill' in data) return fromData(data);

  const { verb, target } = COMMAND.exec(text)?.groups ?? {};
  if (verb && target && ADDRESS.test(target))
    return { skill: /^v/i.test(verb) ? 'validate-agent' : 'submit-agent', parameters: { target } };
  return { skill: 'find-agents', parameters: { q: text, ...filters } };
}

function requestIn({ content }: Part): string {
  const text = content?.$case === 'text' ? content.value.trim() : '';
  return RELAYED_PART.test(text) ? '' : text.replace(CONTEXT_BLOCK, '').trim();
}

function parseObject(text: string): Record<string, unknown> | undefined {
  if (!text.startsWith('{')) return undefined;
  const json = boundedJson(text);
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

const areSearchParameters = (data: object) =>
  Object.keys(data).every((name) => Object.hasOwn(SearchAgents.spec.input.shape, name));
