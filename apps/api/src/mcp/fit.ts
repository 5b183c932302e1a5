import { shorten } from '@app/card';
import type { SkillReply } from '../skills/skills.js';

/** About 8,000 tokens. */
const BUDGET_CHARS = 32_000;
/** A caller who asks for a long page has room for it. */
const ITEM_BUDGET_CHARS = 2500;

interface Cut {
  textChars: number;
  listLength: number;
}

/** From the gentlest to the hardest. Ids, times and status words are shorter than any of these. */
const CUTS: Cut[] = [
  { textChars: 400, listLength: 20 },
  { textChars: 200, listLength: 8 },
  { textChars: 80, listLength: 3 },
];

/** Of no use unless whole. */
const KEPT_WHOLE = new Set(['card', 'nextCursor']);
const ADDRESS = /^(url|cardUrl|baseUrl|servedFrom|host|target|tenant)$/;
const MAX_ADDRESS_CHARS = 2048;

/**
 * A reply's JSON, with texts and lists cut until it fits a model's context: one card may hold a mebibyte.
 * A page keeps all of its items, or its cursor would skip some.
 */
export function fitToContext({ body, json }: Pick<SkillReply, 'body' | 'json'>): string {
  const { items = [] } = body as { items?: unknown[] };
  const budget = Math.max(BUDGET_CHARS, items.length * ITEM_BUDGET_CHARS);
  let fitted = json;
  for (const cut of CUTS) {
    if (fitted.length <= budget) break;
    fitted = JSON.stringify({ ...(cutDown(body, '', cut) as object), shortened: true });
  }
  return fitted;
}

function cutDown(value: unknown, key: string, cut: Cut): unknown {
  if (KEPT_WHOLE.has(key)) return value;
  if (typeof value === 'string') return shorten(value, ADDRESS.test(key) ? MAX_ADDRESS_CHARS : cut.textChars);
  if (Array.isArray(value))
    return (key === 'items' ? value : value.slice(0, cut.listLength)).map((item) => cutDown(item, '', cut));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, cutDown(field, name, cut)]));
}
