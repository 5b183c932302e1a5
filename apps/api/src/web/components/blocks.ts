import { type Content, type Html, html } from '../html.js';

export const section = (id: string, title: Content, content: Content): Html =>
  html`<section id="${id}">
    <h2>${title}</h2>
    ${content}
  </section>`;

const namedValues = (style: string, entries: [name: string, value: Content][]): Html =>
  html`<dl class="${style}">
    ${entries.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

/** Named values, one under the other. One that is absent or an empty list is left out. */
export const facts = (values: Record<string, Content>): Html =>
  namedValues(
    'facts',
    Object.entries(values).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : value)),
  );

/** Headline numbers, side by side. */
export const figures = (values: Record<string, Content>): Html =>
  namedValues('figures', Object.entries(values));

export const row = (...cells: Content[]): Html =>
  html`<tr>
    ${cells.map((cell) => html`<td>${cell}</td>`)}
  </tr>`;

/** On a narrow screen it scrolls sideways, so the keyboard must be able to reach it. */
export const table = (label: string, headings: string[], rows: Html[]): Html =>
  html`<div class="scroll" role="group" aria-label="${label}" tabindex="0">
    <table>
      <thead>
        <tr>
          ${headings.map((heading) => html`<th>${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;

/** The button works only with the script, and is hidden without. */
export const copyable = (label: string, text: string): Html =>
  html`<div class="copyable">
    <pre role="group" aria-label="${label}">${text}</pre>
    <button type="button" data-copy aria-label="Copy ${label}">Copy</button>
  </div>`;

export const separated = (parts: Content[], separator = ', '): Content[] =>
  parts.filter(Boolean).map((part, at) => [at > 0 && separator, part]);
