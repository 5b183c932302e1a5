const NON_ASCII = /\P{ASCII}/u;

/** Only the accents of European scripts: the marks of kana and of Indic scripts tell words apart. */
const ACCENTS = /[\u0300-\u036f]/g;

/** Letters that Unicode does not decompose, as people type them without the key. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Everything but letters, digits and the signs that end names such as C++ and C#. */
const SEPARATORS = /[^\p{L}\p{N}\p{M}+#]|(?<![\p{L}+])[+#]|[+#](?=\p{L})/gu;

/** More than a taught need can have, so that no other text is taken for one. */
const MAX_LABEL_CHARS = 512;
const PLAIN_LABEL = /^[a-z\d]{1,64}$/;

/** Removes differences of width, case and accent. */
export function fold(text: string): string {
  if (!NON_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(ACCENTS, '')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

/** What a name, id or tag is compared by: `Process Refund`, `process_refund` and `processRefund` share one key. */
export function labelKey(label: string): string {
  if (PLAIN_LABEL.test(label)) return label;
  const folded = fold(label.slice(0, MAX_LABEL_CHARS));
  return folded.replace(SEPARATORS, '') || folded.trim();
}
