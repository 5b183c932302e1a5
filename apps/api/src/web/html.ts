/** Markup that is safe to send. Only the `html` tag makes it, so all other text is escaped on its way in. */
class Markup {
  constructor(readonly source: string) {}
}

export type Html = Markup;

/** Null, undefined and false leave nothing, so `${condition && html`…`}` works. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

/**
 * Markup's own characters, controls other than white space, the controls that reorder text (UAX #9 §2.1 to 2.5)
 * and the invisible tag characters. Joiners and direction marks stay: Persian and emoji need them.
 */
const ACTIVE = /[&<>"'\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]|[^\P{Cc}\t\n\r]/gu;

function render(content: Content): string {
  if (typeof content === 'string') return content.replace(ACTIVE, (found) => ENTITIES[found] ?? '\uFFFD');
  if (typeof content === 'number') return String(content);
  if (content instanceof Markup) return content.source;
  return content ? content.map(render).join('') : '';
}

const unindented = new WeakMap<TemplateStringsArray, string[]>();

/** Values may stand in text and in quoted attributes. A URL from a card needs `externalLink` as well. */
export function html(template: TemplateStringsArray, ...values: Content[]): Html {
  let parts = unindented.get(template);
  if (!parts) unindented.set(template, (parts = template.map((part) => part.replaceAll(/\n\s*/g, '\n'))));
  return new Markup(parts.reduce((source, part, at) => source + render(values[at - 1]) + part));
}

/** The leading items whose markup fits in `maxBytes`, and at least one. It keeps any card from making a page heavy. */
export function within<Item>(maxBytes: number, items: Iterable<Item>, show: (item: Item) => Html): Html[] {
  const shown: Html[] = [];
  for (const item of items) {
    const markup = show(item);
    maxBytes -= Buffer.byteLength(markup.source);
    if (maxBytes < 0 && shown.length > 0) break;
    shown.push(markup);
  }
  return shown;
}
