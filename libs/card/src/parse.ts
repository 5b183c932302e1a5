import { printParseErrorCode, visit } from 'jsonc-parser';
import type { CardReading } from './card.js';
import { MAX_CARD_BYTES, MAX_CARD_DEPTH } from './limits.js';
import { measureJson } from './measure-json.js';
import { documentRules, overLimit } from './rules/document.js';

type Parsed = { ok: true; value: unknown } | Extract<CardReading, { ok: false }>;

const HTML = /^<(?:!doctype\s+html|!--|(?:html|head|body|meta|title|script|link|div|h1|p)[\s>/])/i;
const utf8 = new TextDecoder();

/** Parses a document within the limits. It may be a private page, so no finding repeats any of it. */
export function parseDocument(source: Uint8Array | string): Parsed {
  const bytes = Buffer.byteLength(source);
  if (bytes > MAX_CARD_BYTES) return overLimit('', 'bytes', bytes, MAX_CARD_BYTES);

  const text = typeof source === 'string' ? source.replace(/^\uFEFF/, '') : utf8.decode(source);
  // Every crawl meets a home page, and a thrown error costs more than fetching it.
  if (/^\s*</.test(text)) return rejectUnparsable(text);

  const { depth } = measureJson(text);
  if (depth > MAX_CARD_DEPTH) return overLimit('', 'levels of nesting', depth, MAX_CARD_DEPTH);
  try {
    return { ok: true, value: JSON.parse(text) };
  } catch {
    return rejectUnparsable(text);
  }
}

function rejectUnparsable(text: string): Parsed {
  const content = text.trimStart();
  if (HTML.test(content)) {
    const finding = documentRules.finding('card-is-html', '', 'The document is an HTML page, not JSON.');
    return { ok: false, rejection: 'html', findings: [finding] };
  }
  const message = content ? `The document is not JSON${locateSyntaxError(text)}.` : 'The document is empty.';
  return {
    ok: false,
    rejection: 'not-json',
    findings: [documentRules.finding('card-not-json', '', message)],
  };
}

/** The messages of `JSON.parse` will not do: they quote the text, and often give no position. */
function locateSyntaxError(text: string): string {
  let location = '';
  try {
    visit(
      text,
      {
        onError(code, _offset, _length, line, column) {
          const fault = printParseErrorCode(code)
            .replaceAll(/\B[A-Z]/g, ' $&')
            .toLowerCase();
          location = `: ${fault} at line ${line + 1}, column ${column + 1}`;
          throw new SyntaxError(fault);
        },
      },
      { disallowComments: true },
    );
  } catch {
    // Throwing is the only way to stop the visitor.
  }
  return location;
}
