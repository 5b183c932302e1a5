import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { analyse } from '../text/analyser.js';
import { Lexicon } from './lexicon.js';
import { TermReader } from './term-reader.js';

const piece = fc.constantFrom(
  ..."Refunds|the|getHTTPStatus|don't|l’hôtel|it's|x402|C|++|+|.NET|.net|#|&|IT|天気予報|、|ﾃﾞｰﾀ| | |-|_|\n".split(
    '|',
  ),
);
const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));

it('reads the terms that a query with the same text has, also after some are dropped', () => {
  const lexicon = new Lexicon();
  const reader = new TermReader(lexicon);
  fc.assert(
    fc.property(text, fc.boolean(), (words, drops) => {
      const ids = reader.read(words);
      expect(ids).toEqual(analyse(words).map((term) => lexicon.find(term)));
      expect(new Set(ids).size).toBe(new Set(analyse(words)).size);
      if (drops) for (const id of new Set(ids)) lexicon.drop(id);
    }),
    { seed: 1, numRuns: 300 },
  );
});
