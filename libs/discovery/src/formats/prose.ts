/** Something in a text that may be an address. */
export interface Mention {
  reference: string;
  /** Whether it is a link or a whole URL, and not just a path or file name in prose. */
  explicit: boolean;
}

const WORD = /[^\s"'`<>()[\]|*\\“”„‘’«»–—…，。、；！？（）「」【】：]+/g;
/** Where a word holds the end of an address: before another, before emphasis ends, or in a script without spaces. */
const SEAM = /[,;](?=https?:\/\/)|(?<=\.(?:json|md|txt))(?=[^ -~]|__?(?!\w))/i;
const PUNCTUATION = '.,;:!?';
const SCHEME = /https?:\/\//i;
const HOST_FIRST = /^[a-z\d][a-z\d-]*\.[a-z\d.:-]+\//i;
/** A label such as `card:`, and a variable that stands for the site's own origin. */
const BEFORE_PATH = /^(?:\w+[:=])?(?:\$?\{{1,2}\w+\}{1,2}|\$\w+)?(?=\/(?!\/))/;

/** The addresses in text that has no markup for them. */
export function* bareMentions(text: string): Iterable<Mention> {
  for (const [match] of text.matchAll(WORD)) {
    for (const word of match.split(SEAM).map(withoutPunctuation)) {
      const schemeAt = word.search(SCHEME);
      if (schemeAt >= 0) yield { reference: word.slice(schemeAt), explicit: true };
      else if (HOST_FIRST.test(word)) yield { reference: `https://${word}`, explicit: false };
      else if (/[/.]\w/.test(word)) yield { reference: word.replace(BEFORE_PATH, ''), explicit: false };
    }
  }
}

function withoutPunctuation(word: string): string {
  let end = word.length;
  while (end > 0 && PUNCTUATION.includes(word.charAt(end - 1))) end -= 1;
  return word.slice(0, end);
}
