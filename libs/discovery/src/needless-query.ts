import { isDeepStrictEqual } from 'node:util';
import type { Hit } from './attempt.js';
import type { CardReader } from './card-reader.js';

/** Each costs a request; a longer query is kept or dropped whole. */
const MAX_PARAMETERS_TRIED = 4;

export const isSameCard = (a: Hit, b: Hit): boolean =>
  isDeepStrictEqual(a.document.card.profile, b.document.card.profile);

/** The same card at the URL with the fewest parameters, so that a tracking tag makes no second agent. */
export async function dropNeedlessQuery(reader: CardReader, hit: Hit): Promise<Hit> {
  const { origin, pathname, search, hash } = new URL(hit.document.cardUrl);
  if (!search) return hit;

  const sameCardWith = async (parameters: string[]) => {
    const query = parameters.length > 0 ? `?${parameters.join('&')}` : '';
    const other = await reader.readAgent(origin + pathname + query + hash);
    return other.ok && isSameCard(hit, other) ? other : undefined;
  };

  const bare = await sameCardWith([]);
  // Split by hand, because URLSearchParams would re-encode the parameters that stay.
  const parameters = search.slice(1).split('&');
  if (bare || parameters.length > MAX_PARAMETERS_TRIED) return bare ?? hit;

  let [best, kept] = [hit, parameters];
  for (const parameter of parameters) {
    const rest = kept.filter((other) => other !== parameter);
    const shorter = await sameCardWith(rest);
    if (shorter) [best, kept] = [shorter, rest];
  }
  return best;
}
