// One card can be read under many spellings of its URL. A place is what those spellings have in common.
import { unescape } from 'node:querystring';
import { parseUrl } from '@app/base';
import { agentKey } from '@app/discovery';

export const withoutRootDot = (host: string) => host.replace(/\.$/, '');

/**
 * The paths that some server would take this URL for, each with its host first: whatever the scheme, case, escapes,
 * doubled slashes, parameters and padding, and with `..` resolved or only dropped.
 */
export function readingsOf(text: string): [resolved: string[], dropped: string[]] {
  const url = parseUrl(text);
  if (!url) return [[], []];
  const host = `${withoutRootDot(url.hostname)}:${url.port.replace(/^(80|443)$/, '')}`;
  const segments = unescape(unescape(unescape(url.pathname)))
    .toLowerCase()
    .split(/[/\\]/)
    .map((segment) => segment.replace(/[;?#\p{Cc}].*/su, ''));
  const [resolved, dropped] = [[host], [host]];
  for (const segment of segments) {
    const name = segment.replace(/(?<![. ])[. ]+$/, '');
    if (name) for (const reading of [resolved, dropped]) reading.push(name);
    else if (segment.startsWith('..') && resolved.length > 1) resolved.pop();
  }
  return [resolved, dropped];
}

export const placeOf = (url: string) => readingsOf(url)[0].join('/');
export const cardPlaceOf = (url: string) => placeOf(agentKey(url));

/** Of two URLs at one place: whether the first has the other's fragment and parameters, which tell cards apart there. */
export function selectsSameCard(url: string, cardUrl: string): boolean {
  const [own, card] = [new URL(url.toLowerCase()), new URL(cardUrl.toLowerCase())];
  return (
    own.hash === card.hash &&
    [...card.searchParams].every(([name, value]) => own.searchParams.has(name, value))
  );
}
