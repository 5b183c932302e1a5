import { getDomainWithoutSuffix } from 'tldts';
import type { Skill } from '@app/card';
import type { Agent } from '@app/registry';
import { tagsOf } from '../filters.js';
import { withoutDisclaimers } from '../text/disclaimers.js';
import type { TermReader } from './term-reader.js';

const MAX_NAME_CHARS = 200;
export const MAX_ROW_CHARS = 2000;

/** Shared evenly among a card's skills, so that the last of a thousand can still be found by its name. */
export const MAX_SKILL_CHARS_PER_CARD = 80_000;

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
    description: withoutDisclaimers(description.slice(0, MAX_ROW_CHARS)),
    skills: skills.map((skill) => skillText(skill, skillChars)),
  };
}

function skillText(skill: Skill, maxChars: number): string {
  const { id, name, description, examples } = skill;
  const labels = [name, id, ...tagsOf(skill)]
    .map((part) => part.slice(0, MAX_NAME_CHARS))
    .join('\n')
    .slice(0, maxChars / 2);
  return [labels, withoutDisclaimers(description.slice(0, maxChars)), ...examples]
    .join('\n')
    .slice(0, maxChars);
}

/** What a card's description and skills show when read as a whole. */
export interface Wording {
  /** Equal for cards that use the same words, in whatever order and with whatever numbers. */
  likeness: number;
  /** Equal for descriptions that use their words in the same order. "Text to speech" is not "speech to text". */
  wordOrder: number;
  /** From 0 to 1, and below 1 for a card that repeats itself more than prose does. */
  variety: number;
  /** How many skills have a word that no earlier one has. Five actions on twenty kinds of record make 24. */
  breadth: number;
}

/** Prose of n words has at least n to this power of different ones (Heaps' law). */
const LEAST_GROWTH = 0.65;

/** A skill says its few words over again in its name, id, tags and description. */
const SPARE_WORDS_PER_ROW = 3;

/** Numbers are left out, being the cheapest way to make a copy differ. */
export function wordingOf(own: number[], skills: number[][], reader: TermReader): Wording {
  const used = new Set<number>();
  const use = (ids: number[]) => {
    const before = used.size;
    for (const id of ids) if (!reader.hasDigit(id)) used.add(id);
    return used.size > before;
  };
  const breadth = skills.filter(use).length;
  use(own);
  const length = skills.reduce((sum, ids) => sum + ids.length, own.length);
  const asProse = (used.size + 1) / length ** LEAST_GROWTH;
  const variety = asProse >= 1 ? 1 : Math.max(asProse, varietyByRow([own, ...skills], reader));
  const wordOrder = own.reduce((hash, id) => (reader.hasDigit(id) ? hash : scatter(hash ^ id)), 0);
  return { likeness: likenessOf(used), wordOrder, variety, breadth };
}

/** Skills that follow a pattern share their words, and are honest if none repeats itself or another. */
function varietyByRow(rows: number[][], reader: TermReader): number {
  const seen = new Set<number>();
  let [earned, claimed] = [0, 0];
  rows.forEach((ids, position) => {
    const used = new Set(ids.filter((id) => !reader.hasDigit(id)));
    const [expected, likeness] = [ids.length ** LEAST_GROWTH, likenessOf(used)];
    claimed += expected;
    if (!seen.has(likeness)) earned += Math.min(expected, used.size + SPARE_WORDS_PER_ROW);
    if (position > 0) seen.add(likeness);
  });
  return earned / claimed;
}

function likenessOf(ids: Set<number>): number {
  let sum = 0;
  for (const id of ids) sum += scatter(id);
  return sum;
}

/** Mixes the bits, so that different sets of numbers have different sums. */
function scatter(id: number): number {
  const once = Math.imul(id + 1, 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
