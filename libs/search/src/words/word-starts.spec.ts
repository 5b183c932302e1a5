import { describe, expect, it } from '@jest/globals';
import { listedAgent, skill } from '../../../../test/support/listed-agent.js';
import { AgentIndex } from '../agent-index.js';

function indexOf(cards) {
  const index = new AgentIndex();
  for (const [name, description] of Object.entries(cards))
    index.put(listedAgent(`a${[...index.ids()].length}`, { name, description, skills: [skill('Work')] }));
  return index;
}

const CARDS = {
  Helmsman: 'Deploys to Kubernetes clusters.',
  Ledgerline: 'Keeps the books.',
  LedgerwiseBot: 'Keeps accounts.',
  Babel: 'Translation of documents.',
  Cyril: 'Transliterates names.',
  Gehalt: 'Prüft Überweisungen.',
  Till: 'Takes pay.',
  Wages: 'Runs payroll, payslips and payouts.',
};
const found = (index, q) => index.search({ q, limit: 20 }).items;
const names = (index, q) => found(index, q).map(({ name }) => name);

describe('the start of a word', () => {
  const index = indexOf(CARDS);

  it.each([
    ['kube', ['Helmsman']],
    ['KUBERN', ['Helmsman']],
    ['kube upgrades', ['Helmsman']],
    ['ledger', ['Ledgerline', 'LedgerwiseBot']],
    ['sync my ledger', ['Ledgerline', 'LedgerwiseBot']],
    ['transl', ['Babel', 'Cyril']],
    ['translatio', ['Babel']],
    ['uberw', ['Gehalt']],
    ['ku', []],
    ['bernetes', []],
    ['ledger zebra', []],
  ])('%s finds %j', (q, expected) => {
    expect(names(index, q).sort()).toEqual(expected);
  });

  it('is not taken for a slip in a shorter word', () => {
    const both = indexOf({ Poster: 'Writes a post.', Tuner: 'Tunes PostgreSQL.' });
    expect(names(both, 'postg')).toEqual(['Tuner']);
    expect(both.respell('postg')).toBe('postgresql');
    expect(names(both, 'postk')).toEqual(['Poster']);
  });

  it('counts for less than the whole word, however many words it begins, and is no good fit', () => {
    expect(found(index, 'pay')).toMatchObject([
      { name: 'Till', fit: 'good' },
      { name: 'Wages', fit: 'weak' },
    ]);
  });

  it('is finished for the model, unless it is a word itself', () => {
    const texts = ['deploy to kuber', 'sync my ledger'];
    expect(texts.map((text) => index.respell(text))).toEqual(['deploy to kubernetes', 'sync my ledger']);
  });

  it('does not find a taught need, which could then be read letter by letter', () => {
    const taught = indexOf(CARDS);
    taught.teach('a0', [{ text: 'nightingale' }]);
    expect([names(taught, 'nightingale'), names(taught, 'nighti')]).toEqual([['Helmsman'], []]);
  });

  it("is not finished by a hidden card's form of a word, until that card is revealed", () => {
    const vault = listedAgent('vault', { name: 'Vault', description: 'Translating zanzibarite. Deployed.' });
    const [without, hiding] = [indexOf(CARDS), indexOf(CARDS)];
    hiding.put(vault, ['admins', 'team:vault']);
    const view = (of) =>
      ['translatin', 'transla', 'deplo', 'zanzi'].map((q) => [of.respell(q), found(of, q)]);
    expect(view(hiding)).toEqual(view(without));
    expect(hiding.search({ q: 'zanzi', limit: 20, viewer: ['everyone', 'team:vault'] }).total).toBe(1);

    hiding.put(vault);
    expect([hiding.respell('zanzi'), names(hiding, 'zanzi')]).toEqual(['zanzibarite', ['Vault']]);
  });

  it('follows cards as they go and come, however many words pass through', () => {
    const changing = indexOf(CARDS);
    changing.remove('a0');
    expect(names(changing, 'kube')).toEqual([]);
    const madeUp = (number) => `zq${number.toString(26).replaceAll(/\d/g, (digit) => 'qrstuvwxyz'[digit])}k`;
    for (let round = 0; round < 60; round++) {
      const description = Array.from({ length: 200 }, (_, n) => madeUp(1000 + 200 * round + n)).join(' ');
      changing.put(listedAgent('churn', { description }));
    }
    changing.put(listedAgent('a0', { name: 'Helmsman', description: CARDS.Helmsman }));
    expect([names(changing, 'kube'), names(changing, 'translati')]).toEqual([['Helmsman'], ['Babel']]);
  });
});
