import { kindByName, kindByType, type Link, resolve } from './link.js';

interface Relation {
  href?: string;
  rel?: string;
  type?: string;
}

/** A typed link (RFC 8288), from a page or a header, if its relation, type or file name is one that we follow. */
export function relatedLink({ href = '', rel = '', type = '' }: Relation, base: string): Link | undefined {
  const target = resolve(href, base);
  if (!target) return undefined;
  const declared = [...rel.split(/\s+/), type].map(kindByType).find(Boolean);
  const kind = declared ?? kindByName(target);
  return kind && { kind, url: target.href, guess: !declared };
}
