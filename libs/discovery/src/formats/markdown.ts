import markdownIt, { type Env } from 'markdown-it';
import { type Clue, withClues } from './clues.js';
import { kindByName, type Link, resolve } from './link.js';
import { bareMentions, type Mention } from './prose.js';

/** Without emphasis, which would take the underscores out of a bare URL. */
const markdown = markdownIt('zero').enable(['link', 'reference', 'backticks', 'escape', 'entity']);

/** A longer line is searched for bare addresses only, so that the parser's worst case stays small. */
const MAX_PARSED_LINE = 2048;
/** And so is every line once this much of a file has been parsed. */
const MAX_PARSED_CHARACTERS = 256 * 1024;
/** Far more than a file of real links has room for. Each costs a parse as a URL. */
const MAX_MENTIONS = 50_000;
/** A page about the protocol says "A2A" beside most of its links. */
const MAX_GUESSES: Record<Clue, number> = { card: Infinity, a2a: 20, 'under-a2a': 20 };

const RELEVANT = /agent|a2a|ard\.json|catalog|skill|llms/i;
const DEFINITION = /^\[[^\]]+\]:/;
const BASE_URL = /^Base URL:\s*(https?:\/\/\S{1,2048})$/i;
const NOT_JSON = /\.(?:mdx?|html?|txt|pdf|png|jpe?g|gif|svg|xml|ya?ml|zip|gz|py|[jt]s|go|proto)$/i;

/**
 * The links of an llms.txt or SKILL.md file that may lead to cards. Nothing marks such a link, so its file name
 * and the words beside it decide. Each line is parsed alone: many files are not Markdown at all, or have their
 * addresses in code blocks.
 */
export function markdownLinks(text: string, url: string, maxLinks = Infinity): Link[] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter(Boolean);
  const base = baseOf(lines) ?? url;
  const mentionsIn = mentionReader(lines);

  const links = new Map<string, Link>();
  const guessesLeft = { ...MAX_GUESSES };
  let mentionsLeft = MAX_MENTIONS;
  for (const [line, clue] of withClues(lines)) {
    const mentions = clue || RELEVANT.test(line) ? mentionsIn(line) : [];
    for (const { reference, explicit } of mentions) {
      if (links.size >= maxLinks || mentionsLeft-- === 0) return [...links.values()];
      const target = resolve(reference, base);
      if (!target || links.get(target.href)?.guess === false) continue;
      const kind = kindByName(target);
      if (kind) links.set(target.href, { kind, url: target.href, guess: !explicit });
      else if (links.has(target.href) || NOT_JSON.test(target.pathname)) continue;
      else if (!explicit && !reference.startsWith('/')) continue;
      else if (clue && guessesLeft[clue]-- > 0) {
        links.set(target.href, { kind: 'card', url: target.href, guess: true });
      }
    }
  }
  return [...links.values()];
}

/** llms.txt may name a base for its relative links, before its first section. */
function baseOf(lines: string[]): string | undefined {
  for (const line of lines) {
    if (line.startsWith('## ')) break;
    const base = BASE_URL.exec(line)?.[1];
    if (base && URL.canParse(base)) return base.endsWith('/') ? base : `${base}/`;
  }
  return undefined;
}

function mentionReader(lines: string[]): (line: string) => Iterable<Mention> {
  let allowance = MAX_PARSED_CHARACTERS;
  // Starting the parser costs about as much as a line of 64 characters.
  const mayParse = (line: string) => line.length <= MAX_PARSED_LINE && (allowance -= line.length + 64) > 0;
  const definitions: Env = {};
  for (const line of lines) if (DEFINITION.test(line) && mayParse(line)) markdown.parse(line, definitions);
  return (line) =>
    line.includes('[') && mayParse(line) ? parsedMentions(line, definitions) : bareMentions(line);
}

function* parsedMentions(line: string, env: Env): Iterable<Mention> {
  let inLink = false;
  for (const token of markdown.parseInline(line, env)[0]?.children ?? []) {
    const href = token.attrGet('href');
    if (token.nesting !== 0) inLink = token.nesting > 0;
    if (href) yield { reference: decodeBraces(String(href)), explicit: true };
    else if (!inLink) yield* bareMentions(token.content);
  }
}

/** The parser escapes them, which would disguise a template. */
const decodeBraces = (href: string) => href.replaceAll('%7B', '{');
