import { hash } from 'node:crypto';
import { shuffled } from '../../support/shuffle.js';

/** Decides the order of the faults, their moments and the traffic. Another seed gives another run. */
export const SEED = process.env.FAULTS_SEED ?? '1';

/** Seeded choices. Each use has a stream of its own, so that how often one draws changes no other. */
export function chanceFor(use) {
  let drawn = 0;
  const fraction = () => hash('sha256', `${SEED} ${use} ${(drawn += 1)}`, 'buffer').readUInt32BE() / 2 ** 32;
  return {
    fraction,
    pick: (items) => items[Math.floor(fraction() * items.length)],
    shuffle: (items) => shuffled(items, fraction),
  };
}
