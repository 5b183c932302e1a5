const NAME = String.raw`[^\s/?#:@,;|]{1,253}`;
const DOMAIN = String.raw`${NAME}[.。]\p{L}${NAME}`;
const IP_ADDRESS = String.raw`\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:.]+\]|[\da-f]{0,4}(?::[\da-f]{0,4}){3,7}|[\da-f]{0,4}::[\da-f]{0,4}`;
const ADDRESS = new RegExp(
  String.raw`^[<"'\x60]?(?:https?://\S|(?:${DOMAIN}|${IP_ADDRESS}|localhost|\p{L}[\w-]*(?=:\d))(?::\d+)?(?:[/?#]|[>"'\x60]?$))`,
  'iu',
);

const BULLET_OR_RANK = /^(?:[-*•]|\d+[.)]?) +/;
const MARKDOWN_LINK = /^\[[^\]]*\]\(([^\s()]+)\).*/;
const TRAILING_SEPARATORS = /(?<![,;])[,;]+$/;

/** Stricter than `parseTarget`, for which a rank is an IPv4 address and any word a host on the intranet. */
export const looksLikeTarget = (cell: string): boolean => ADDRESS.test(cell);

/** Whether a word is plainly a try at a target, though it may have a slip in it. */
export const isAttempt = (word: string): boolean => /:\/|.@/.test(word) || looksLikeTarget(word);

export const withoutComment = (text: string): string => text.replace(/\s#.*/, '');

/** A cell without what people write around a target. */
export function bare(cell: string): string {
  const item = cell.replace(BULLET_OR_RANK, '').replace(MARKDOWN_LINK, '$1');
  return withoutComment(item).trim().replace(TRAILING_SEPARATORS, '').trim();
}
