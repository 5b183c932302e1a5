/** The identity of a card that stands inside a manifest. The colons of a URN are left readable. */
export const inlineUrl = (manifestUrl: string, identifier: string): string =>
  `${manifestUrl}#${encodeURIComponent(identifier.toWellFormed()).replaceAll('%3A', ':')}`;

/** No other card's URL has a fragment. */
export const isInline = (cardUrl: string): boolean => cardUrl.includes('#');

/** The fragment keeps its `#`. */
export function splitInline(cardUrl: string): [manifestUrl: string, fragment: string] {
  const at = cardUrl.indexOf('#');
  return at < 0 ? [cardUrl, ''] : [cardUrl.slice(0, at), cardUrl.slice(at)];
}
