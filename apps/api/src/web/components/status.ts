import { counted, type Status, WORKING_STATUSES } from '@app/base';
import { html, type Html } from '../html.js';

const STRIP_LENGTH = 20;

export const STATUS_MEANINGS: Record<Status, string> = {
  live: 'The endpoint answered as A2A does.',
  protected: 'The endpoint answered, and asks for credentials or payment.',
  unconfirmed: 'There is no evidence either way.',
  broken: 'Following the card cannot work.',
  down: 'No answer, or a server error.',
};

export const SEEN_BY = { everyone: 'Everyone', team: 'Only its team and the admins' };

/** How a mark looks: as a status does, or as a finding's severity. */
export type Tone = Status | 'error' | 'warning' | 'advice';

/** A word with a shape and a colour, so that no one of the three is needed. */
export const mark = (tone: Tone, word: string = tone): Html =>
  html`<span class="mark ${tone}">${word}</span>`;

export const deprecation = ({ replacedBy }: { replacedBy: string | null }): Html =>
  html`${mark('warning', 'deprecated')}
  ${replacedBy ? html`Use <a href="/agents/${replacedBy}">its successor</a> instead.` : 'No successor is named.'}`;

const WORKING_LETTERS = WORKING_STATUSES.map((status) => status.charAt(0));

/** The last checks, oldest first, from `health.recent`. A bar's height tells as much as its colour. */
export function strip(recent: string): Html {
  const letters = Array.from(recent);
  const passed = letters.filter((letter) => WORKING_LETTERS.includes(letter)).length;
  const label = recent
    ? `${passed} of the last ${counted(recent.length, 'check')} passed`
    : 'Not checked yet';
  const blanks = Array.from({ length: STRIP_LENGTH - recent.length }, () => html`<i></i>`);
  const bars = letters.map((letter) => html`<i class="${letter}"></i>`);
  return html`<span class="strip" role="img" aria-label="${label}" title="${label}">${blanks}${bars}</span>`;
}
