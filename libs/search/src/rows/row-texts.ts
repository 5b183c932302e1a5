import { getDomainWithoutSuffix } from 'tldts';
import type { Skill } from '@app/card';
import type { Agent } from '@app/registry';

const MAX_NAME_CHARS = 200;
const MAX_ROW_CHARS = 2000;

/** Shared evenly among a card's skills, so that the last of a thousand can still be found by its name. */
const MAX_SKILL_CHARS_PER_CARD = 80_000;

const MAX_TAGS = 32;

export interface RowTexts {
  /** Its name, provider and domain. With `description`, they make the agent's own row. */
  heading: string;
  description: string;
  /** One row each. */
  skills: string[];
}

/** The text of an agent's rows. What is past the limits earns nothing. */
export function rowTexts({ name, provider, host, description, skills }: Agent): RowTexts {
  const site = getDomainWithoutSuffix(host, { allowPrivateDomains: true });
  const skillChars = Math.min(MAX_ROW_CHARS, MAX_SKILL_CHARS_PER_CARD / skills.length);
  return {
    heading: [name, provider?.organization ?? '', site ?? '']
      .map((part) => part.slice(0, MAX_NAME_CHARS))
      .join('\n'),
    description: description.slice(0, MAX_ROW_CHARS),
    skills: skills.map((skill) => skillText(skill, skillChars)),
  };
}

/** The tags that count. Commas part them, as they do in the `tag` filter. */
export function tagsOf({ tags }: Skill): string[] {
  const parted = tags.some((tag) => tag.includes(',')) ? tags.join().split(',') : tags;
  return parted
    .slice(0, MAX_TAGS)
    .map((tag) => tag.trim())
    .filter(Boolean);
}

function skillText(skill: Skill, maxChars: number): string {
  const { id, name, description, examples } = skill;
  const labels = [name, id, ...tagsOf(skill)]
    .map((part) => part.slice(0, MAX_NAME_CHARS))
    .join('\n')
    .slice(0, maxChars / 2);
  return [labels, description, ...examples].join('\n').slice(0, maxChars);
}
