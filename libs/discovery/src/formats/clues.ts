const SAYS_CARD = /agent[-_ ]?card/i;
const SAYS_A2A = /\ba2a\b|agent[- ]?(?:2|to)[- ]?agent/i;
const INTRODUCES = /^#|:$/;
const ITEM_OR_ROW = /^(?:(?:[-*+]|\d+[.)])\s|\|)/;

/** Why a line's links may be cards, whatever their file names: what it says, or what it is listed under. */
export type Clue = 'card' | 'a2a' | 'under-a2a';

/** Each line with its clue. A heading speaks for the lists in its section, and a table's first row for the others. */
export function* withClues(lines: readonly string[]): Iterable<[line: string, clue?: Clue]> {
  let ofHeading: Clue | undefined;
  let ofTable: Clue | undefined;
  let [isIntroduced, wasRow] = [false, false];
  for (const line of lines) {
    const [saysCard, saysA2a, isRow] = [SAYS_CARD.test(line), SAYS_A2A.test(line), line.startsWith('|')];
    const forOthers = saysCard ? 'card' : saysA2a ? 'under-a2a' : undefined;
    if (line.startsWith('#')) ofHeading = forOthers;
    if (!wasRow || !isRow) ofTable = isRow ? forOthers : undefined;

    const inherited = ITEM_OR_ROW.test(line) ? (ofTable ?? ofHeading) : undefined;
    if (saysCard || isIntroduced || inherited === 'card') yield [line, 'card'];
    else yield [line, saysA2a ? 'a2a' : inherited];
    [isIntroduced, wasRow] = [saysCard && INTRODUCES.test(line), isRow];
  }
}
