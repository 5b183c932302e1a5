/** Most texts have none of these, and are passed at once. */
const NEGATION = /n[o'’]t(?![a-z])|\b(?:no|neither|never|unable|unsupported|except|excluding|scope)\b/i;

/** Markdown, as in "does **not** refund". */
const EMPHASIS = /(?<!\w)(\*\*?|__?)(\w[^*_\n]{0,40})\1(?!\w)/g;
/** These would end the clause: "does not (yet) refund", "does not, however, refund". */
const ASIDE = /(?<=not|n['’]t)(?: \(\w+\)|, however,)/gi;
/** A line break within a sentence, as in a wrapped docstring. */
const SOFT_BREAK = /(?<=[^\n]{60}[a-z,])\r?\n[ \t]*(?=[a-z])|\r?\n[ \t]*(?=(?:or|nor) )/g;
/** The bullets under a line such as "It does not handle:". */
const DENIED_ITEMS =
  /(?<=(?:not|n['’]t|unsupported|of scope)(?: (?!and )\w+){0,3}:)[ \t]*(?:\r?\n)?(?:\r?\n[ \t]*(?:[-*•]|\d+[.)]) .*)+/gi;

/** A verb with its object, as in "and prints labels", and not a plural, as in "and refunds of fees" or "not for fees, sales tax". */
const NEXT_VERB =
  /(?: and|,(?<!n[o'’]t [^.;\n]{0,200})(?![^.;\n]{0,100} or )) \w+[^s\W]s (?!(?:of|or|and|for|to|in|on|from|at|by|with|yet|itself|\w+ly|are|not|cannot)\b)\w/;
const TURN =
  /[(—–]|\s-\s|[,:] (?:it|let|we) | and (?:can|will) |\b(?:but|however|instead)\b|(?<!not )\bonly\b/;
/** After each sentence or item of a list, and before each turn within one. */
const CLAUSE_BREAK = new RegExp(
  String.raw`(?<=(?<!e\.g|i\.e)[.!?]\s|[;\n)])|(?=${TURN.source}|${NEXT_VERB.source})`,
  'i',
);

const NEGATIONS = [
  // "The do not call registry" is a name.
  /(?:(?<!\b(?:the|a) )do|does|will|can|must|should)\s?not|(?:do|does|wo|ca)n['’]t/,
  /not able to|(?:is|are)n['’]t (?:(?:able|allowed|permitted|authori[sz]ed) to|capable of)/,
  /not (?:for|intended|meant|designed|responsible|used)|(?:is not|isn['’]t) an?/,
  // Only of the agent itself, and not of "people unable to walk" or "customers will never wait".
  /(?<=(?:^|\W\s|\b(?:it|agent|i|we|is|are|am|and|but|currently)\s)\s?)(?:(?:unable|not (?:allowed|permitted|authori[sz]ed)) to|not capable of|(?:will|can) (?:never|no longer))/,
  // "Never miss a deadline" is a promise, and "never issues" is not.
  /(?:never|no longer)(?= \w+[^s\W]s\b)|(?:we|i) (?:never|no longer)/,
  /neither|no support for|except|excluding|(?:out of scope|unsupported):/,
];
/** What follows this is what the agent does not do. */
const DENIAL = new RegExp(
  String.raw`\b(?:${NEGATIONS.map(({ source }) => source).join('|')})(?![\w'’]| just| only| need| require| profit)|` +
    String.raw`(?:^\W*|[,:] )not? (?!more|need|matter|just|only|code (?:platform|tool|app|builder)|for profit|.* (?:needed|required))`,
  'i',
);

/** A name, such as Do Not Disturb. */
const NAMED = /^Do Not (?!Use)[A-Z]/;

/** The whole clause is denied: "Refunds are not supported", "Refunds cannot be issued". */
const DENIED_SUBJECT =
  /\b(?:is|are)(?:(?: not|n['’]t| no longer) (?:supported|handled|offered|provided|covered|available|possible|(?<!,[^.]{0,80})included)| unsupported| (?:out of|outside|beyond)(?: \w+)? scope)\b|(?<=^\W*(?:\w+ ){1,2})(?<!and )(?:can(?:not|['’]t) be\b|not supported\W*$)/i;

/** The denial is then about something else: "finds invoices that do not match", "for when you cannot log in". */
const OTHER_SUBJECT =
  /\b(?:that|which|who|whose|when(?:ever)?|if|whether|until|unless|in case|why|where|what|so)\b[^,]*$|\b(?:you|they) (?:\w+ )?$/i;

/** The agent's way to speak of itself, which looks like another subject: "An order tracker that", "Note that". */
const OWN_SUBJECT =
  /^\W*an? (?:(?!(?:for|of|to) )[\w-]+ ){1,3}(?:that|which) $|\b(?:agent|note) (?:that|which)\b/i;

/** A card's English prose without what it says that the agent does not do, which would otherwise match. */
export function withoutDisclaimers(text: string): string {
  if (!NEGATION.test(text)) return text;
  const clauses = text
    .replace(EMPHASIS, '$2')
    .replace(ASIDE, '')
    .replace(SOFT_BREAK, ' ')
    .replace(DENIED_ITEMS, '')
    .split(CLAUSE_BREAK);
  // Brackets straight after a denial spell it out.
  const continuesDenial = (at: number) =>
    clauses[at]!.startsWith('(') && /\w $/.test(clauses[at - 1] ?? '') && denies(clauses[at - 1]!);
  return clauses.map((clause, at) => (continuesDenial(at) ? '' : affirmedPart(clause))).join('');
}

const denies = (clause: string) => affirmedPart(clause) !== clause;

function affirmedPart(clause: string): string {
  const ofSubject = DENIED_SUBJECT.exec(clause);
  const denial = [ofSubject, DENIAL.exec(clause)]
    .filter((found) => found !== null)
    .sort((a, b) => a.index - b.index)[0];
  if (!denial || clause.trimEnd().endsWith('?') || NAMED.test(clause.slice(denial.index))) return clause;
  const before = clause.slice(0, denial.index);
  if (OTHER_SUBJECT.test(before.replace(OWN_SUBJECT, ''))) return clause;
  return denial === ofSubject ? '' : `${before.replace(/\b(?:it|this agent|and|but|i|we)\s+$/i, '')} `;
}
