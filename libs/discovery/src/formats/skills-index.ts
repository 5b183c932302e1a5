import { isObject } from '@app/card';
import { type Link, resolve } from './link.js';
import { textOf } from './text-of.js';

const SKILL_NAME = /^[a-z\d-]{1,64}$/;

/** The SKILL.md files of an Agent Skills index. Archives are left out. */
export function skillLinks(index: unknown, url: string, maxLinks = Infinity): Link[] {
  if (!isObject(index) || !Array.isArray(index.skills)) return [];
  return index.skills
    .slice(0, maxLinks)
    .filter(isObject)
    .flatMap((skill): Link[] => {
      if ((skill.type ?? 'skill-md') !== 'skill-md') return [];
      const name = textOf(skill.name);
      // The first draft of the format has no `url`.
      const file = resolve(textOf(skill.url) || (SKILL_NAME.test(name) ? `${name}/SKILL.md` : ''), url);
      return file ? [{ kind: 'skill-md', url: file.href }] : [];
    });
}
