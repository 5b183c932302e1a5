import type { Problem } from '@app/problem';
import { type Content, type Html, html } from '../html.js';
import { adviceOf } from './advice.js';
import { message } from './text.js';

export const section = (id: string, title: Content, content: Content): Html =>
  html`<section id="${id}">
    <h2>${title}</h2>
    ${content}
  </section>`;

/** Named values. One that is absent or an empty list is left out. */
export function facts(values: Record<string, Content>): Html {
  const given = Object.entries(values).filter(([, value]) =>
    Array.isArray(value) ? value.length > 0 : value,
  );
  return html`<dl class="facts">
    ${given.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;
}

/** Headline numbers, side by side. */
export const figures = (values: Record<string, Content>): Html =>
  html`<dl class="figures">
    ${Object.entries(values).map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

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

/** Why a form was refused. */
export function refusal(problem: Problem | undefined): Content {
  if (!problem) return undefined;
  const { detail, fix } = adviceOf(problem);
  return html`<div class="notice error" role="alert">
    <p><strong>${message(detail)}</strong></p>
    <p>${message(fix)}</p>
  </div>`;
}

export const separated = (parts: Content[], separator = ', '): Content[] =>
  parts.filter(Boolean).map((part, at) => [at > 0 && separator, part]);
