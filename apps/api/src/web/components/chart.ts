import { type Html, html } from '../html.js';
import type { Tone } from './status.js';

const HEIGHT = 100;
const LEAST_HEIGHT = 3;

export interface Bar {
  /** Null where nothing is known. */
  value: number | null;
  tone?: Tone;
  /** Shown on hover. */
  title?: string;
}

/** Bars from zero to `max`, stretched to the room that they get. They hold no text, which would stretch too. */
export function bars(label: string, data: Bar[], max = highest(data)): Html {
  const rects = data.map(({ value, tone, title }, at) => {
    const height = Math.max(Math.round(((value ?? 0) / (max || 1)) * HEIGHT), LEAST_HEIGHT);
    // prettier-ignore
    return html`<rect class="${value === null ? 'none' : tone}" x="${at * 5}" y="${HEIGHT - height}" width="4" height="${height}">${title && html`<title>${title}</title>`}</rect>`;
  });
  return html`<svg
    class="bars"
    role="img"
    aria-label="${label}"
    viewBox="0 0 ${data.length * 5 - 1} ${HEIGHT}"
    preserveAspectRatio="none"
  >
    ${rects}
  </svg>`;
}

export const highest = (data: Bar[]): number => Math.max(0, ...data.map(({ value }) => value ?? 0));

interface Chart {
  title: string;
  data: Bar[];
  max?: number;
  /** What the top of the chart stands for. */
  scale: string;
  from: string;
  to: string;
}

export const chart = ({ title, data, max, scale, from, to }: Chart): Html =>
  html`<figure>
    <figcaption><span>${title}</span> <span class="faint">${scale}</span></figcaption>
    ${bars(`${title}, ${scale}`, data, max)}
    <p class="axis"><span>${from}</span> <span>${to}</span></p>
  </figure>`;

/** A share from 0 to 1, beside a number that says the same. */
export const shareBar = (share: number, tone?: Tone): Html =>
  html`<svg class="share" aria-hidden="true">
    <rect class="${tone}" width="${(share * 100).toFixed(1)}%" height="100%" />
  </svg>`;
