import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCard } from '@app/card';
import { agentSite } from '../support/agent-site.js';
import { readToolE } from '../support/synthetic-cards.js';

const readCorpus = (file) => readFileSync(join(process.env.ROLLCALL_REFERENCE_DATA, 'corpus', file));
const linesOf = (bytes) => String(bytes).trim().split('\n');

/** Only what a card says it does. Its addresses belong to others, and are left behind. */
const wordsOf = ({ name, description, skills }) => ({ name, description, skills });

/** Each gives cards with a `label`, and queries that name the labels of the `relevant` ones. */
export const COLLECTIONS = {
  /** Huang et al., MetaTool, 2024. */
  toole: () => ({
    cards: readToolE('agents.jsonl').map((card) => ({ label: card.name, fields: wordsOf(card) })),
    queries: [...readToolE('queries.jsonl'), ...readToolE('unanswerable.jsonl')],
  }),

  /** Published Agent Cards, and model-labelled needs. */
  corpus: () => ({
    cards: linesOf(readCorpus('index.tsv'))
      .map((line) => line.split('\t'))
      .filter(([file, , , kind]) => file.startsWith('cards/') && kind === 'a2a')
      .map(([file]) => ({
        label: file.replace('cards/', ''),
        fields: wordsOf(
          readCard(readCorpus(file), { url: 'https://corpus.example/agent-card.json' }).card.profile,
        ),
      })),
    queries: linesOf(readCorpus('queries.jsonl')).map((line) => JSON.parse(line)),
  }),
};

/** A site on which agent number n has the collection's nth card. */
export default function site({ collection }) {
  const { cards } = COLLECTIONS[collection]();
  return agentSite((_host, base) => cards[base.split('/').at(-1)]?.fields);
}
