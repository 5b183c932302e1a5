import type { Agent } from '@app/registry';
import { TUNING } from '../query/tuning.js';
import { withoutDisclaimers } from '../text/disclaimers.js';

/** Raise this when a card would get other vectors than before, and every agent is embedded again. */
export const PASSAGES_VERSION = 5;

/** Texts whose vectors are added, each times its weight, to make one. */
export type Passage = [text: string, weight: number][];

/** Half of all names end so, which makes them alike. */
const KIND_OF_THING = /(?<=\S) +(?:agent|tool|bot|assistant)$/i;

const MAX_NAME_CHARS = 100;
const MAX_OWN_DESCRIPTION_CHARS = 2000;
const MAX_DESCRIPTION_CHARS = 400;
const MAX_TAGS = 10;
const MAX_EXAMPLES = 3;

/** What is embedded of an agent: first what it says of itself, then each skill. */
export function passagesOf({ name, description, skills }: Agent): Passage[] {
  const own: Passage = [
    [inWords(name).replace(KIND_OF_THING, ''), TUNING.nameWeight],
    [withoutDisclaimers(description.slice(0, MAX_OWN_DESCRIPTION_CHARS)), 1],
  ];
  return [
    own.filter(([text]) => text.trim() !== ''),
    ...skills.map((skill): Passage => {
      const parts = [
        `${inWords(skill.name)}:`,
        withoutDisclaimers(skill.description.slice(0, MAX_DESCRIPTION_CHARS)),
        skill.tags.slice(0, MAX_TAGS).join(', '),
        ...skill.examples.slice(0, MAX_EXAMPLES),
      ];
      return [[parts.filter(Boolean).join(' '), 1]];
    }),
  ];
}

/** `PDFReader` and `pdf_reader` as two words. */
function inWords(name: string): string {
  return name
    .slice(0, MAX_NAME_CHARS)
    .replace(/[_-]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, ' ');
}
