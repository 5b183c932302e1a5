import { beforeEach, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { listedAgent, skill } from '../../../../test/support/listed-agent.js';
import { AgentIndex } from '../agent-index.js';
import { quantise } from '../embedding/vector.js';

const DIMENSIONS = 384;

const unit = (values) =>
  Float32Array.from(
    values,
    (
      (length) => (value) =>
        value / length
    )(Math.hypot(...values)),
  );
const noise = fc
  .sample(fc.noBias(fc.int8Array({ minLength: DIMENSIONS, maxLength: DIMENSIONS })), {
    seed: 1,
    numRuns: 3001,
  })
  .map(unit);
const vector = noise.pop();

let index, drawn;

/** A new vector with this cosine to the query's. */
function at(cosine) {
  const other = noise[drawn++ % noise.length];
  const along = other.reduce((sum, value, i) => sum + value * vector[i], 0);
  const across = unit(other.map((value, i) => value - along * vector[i]));
  return quantise(across.map((value, i) => Math.sqrt(1 - cosine ** 2) * value + cosine * vector[i]));
}

const fill = ({ id, changedAt }, cosines) =>
  index.vectors.fill({
    id,
    asOf: changedAt,
    vectors: new Int8Array(Buffer.concat(cosines.map((cosine) => Buffer.from(at(cosine).buffer)))),
  });

/** Lists an agent whose own row, and then each skill's, has these cosines. */
function list(id, cosines, fields = {}) {
  const skills = cosines.slice(1).map((_, n) => skill(`Job${id}x${n}`));
  const agent = listedAgent(id, { description: `About${id}`, skills, ...fields });
  index.put(agent);
  if (cosines.length > 0) fill(agent, cosines);
  return agent;
}

const search = (q, more = {}) => index.search({ q, limit: 200, ...more }, vector);
const ids = (q, more) => search(q, more).items.map(({ id }) => id);

beforeEach(() => {
  index = new AgentIndex();
  drawn = 0;
});

describe('ranking by words and meaning', () => {
  it('orders by meaning, lets words decide between near equals, and drops what is only noise', () => {
    list('close', [0.8]);
    list('worded', [0.505], { description: 'Pottery' });
    list('unworded', [0.52]);
    list('far', [0.05]);
    expect(ids('pottery')).toEqual(['close', 'worded', 'unworded']);
  });

  it.each([
    ['a near match that leads', [0.6, 0.3], ['good', 'weak']],
    ['a near match with a close rival', [0.6, 0.58], ['weak', 'weak']],
    ['very near matches, though neither leads', [0.8, 0.79, 0.5], ['good', 'good', 'weak']],
    ['a middling match, though it is the only agent', [0.42], ['weak']],
  ])('gives %s its fit', (_, cosines, fits) => {
    cosines.forEach((cosine, n) => list('abc'[n], [cosine]));
    expect(search('pottery').items.map(({ fit }) => fit)).toEqual(fits);
  });

  it('takes neither a copy of the best agent nor one that is down for its rival', () => {
    list('a', [0.6], { description: 'Kilns' });
    list('copy', [0.6], { description: 'Kilns' });
    list('down', [0.6], { status: 'down' });
    expect(ids('pottery', { fit: 'good' })).toEqual(['a', 'copy']);
  });

  it('does not make the next agent a good fit while the right one is down', () => {
    list('right', [0.6], { status: 'down' });
    list('next', [0.5]);
    expect(search('pottery')).toMatchObject({ items: [{ id: 'next', fit: 'weak' }], hiddenGood: 1 });
    expect(index.goodFits({ q: 'pottery' }, vector)).toEqual([]);
  });

  it.each([
    ['UK payroll', ['Payroll US', 'Runs the payroll.'], ['Payroll UK', 'Runs the payroll.']],
    ['manage EC2', ['Cloud', 'Manages S3 resources.'], ['Cloud', 'Manages EC2 resources.']],
  ])('answers %j with the look-alike that has its words, though the other is older', (q, ...cards) => {
    cards.forEach(([name, description], n) => list('ab'[n], [0.55 + n / 50], { name, description }));
    expect(search(q).items).toMatchObject([
      { id: 'b', fit: 'good' },
      { id: 'a', fit: 'weak' },
    ]);
  });

  it('puts a good fit before a weak one that is a little nearer', () => {
    list('near', [0.5]);
    list('worded', [0.42], { description: 'Pottery' });
    expect(search('pottery').items).toMatchObject([
      { id: 'worded', fit: 'good' },
      { id: 'near', fit: 'weak' },
    ]);
  });

  it('puts an exact name first, and keeps a card that has the one word asked for, whatever they mean', () => {
    list('close', [0.95], { description: 'Zyxel' });
    list('named', [-0.1], { name: 'Zyxel' });
    list('mentions', [0], { description: 'Configures switches, routers and firewalls, Zyxel among them.' });
    expect(ids('zyxel')).toEqual(['named', 'close', 'mentions']);
  });

  it('shows the skill that is near in meaning, though it shares no word', () => {
    list('a', [0.4, 0.1, 0.7, 0.05]);
    expect(search('pottery').items[0].matchedSkills.map(({ name }) => name)).toEqual(['Jobax1']);
  });

  it('puts a card with hundreds of skills after an honest one, though one of them fits better', () => {
    list('honest', [0.4, 0.55]);
    list('greedy', [0.2, 0.9, ...Array(300).fill(0.1)]);
    expect(ids('pottery')[0]).toBe('honest');
  });

  it('finds the nearest among thousands, and fills a page under a rare filter', () => {
    for (let n = 0; n < 2000; n++) list(`a${n}`, [0.45 + (n % 10) / 100]);
    for (let n = 0; n < 5; n++) list(`rare${n}`, [0.35], { status: 'protected' });
    list('nearest', [0.7]);
    expect(ids('pottery')[0]).toBe('nearest');
    expect(search('pottery').total).toBe(200);
    expect(ids('pottery', { status: ['protected'] })).toHaveLength(5);
  });

  it('skips no agent when others, whose signs look more promising, come up between pages', () => {
    // Cards that differ only by a number would be look-alikes.
    const idFor = (n) => String(n).replace(/\d/g, (digit) => 'bcdfghjklm'[digit]);
    for (let n = 0; n < 300; n++) list(`a${idFor(n)}`, [0.5 + (n % 30) / 1000]);
    const rivals = Array.from({ length: 100 }, (_, n) => list(`r${idFor(n)}`, [0.6, 0], { status: 'down' }));
    const expected = ids('pottery');
    const first = search('pottery', { limit: 10 });
    for (const { id, description, skills } of rivals) index.put(listedAgent(id, { description, skills }));
    const rest = ids('pottery', { limit: 750, cursor: first.nextCursor });
    expect([...first.items.map(({ id }) => id), ...rest]).toEqual(expect.arrayContaining(expected));
  });
});

describe('taught needs', () => {
  const teach = (id, cosine) => index.teach(id, [{ text: 'throw a vase', vector: at(cosine) }]);

  it('bring an agent first, as a good fit, for a need that is near one', () => {
    list('near', [0.4]);
    list('taught', [0.1]);
    teach('taught', 0.85);
    expect(search('pottery').items[0]).toMatchObject({ id: 'taught', fit: 'good' });
  });

  it('cost an agent little for a need that is unlike them', () => {
    list('other', [0.66]);
    list('taught', [0.7]);
    teach('taught', 0);
    expect(search('pottery').items).toMatchObject([{ id: 'taught', fit: 'good' }, { id: 'other' }]);
  });
});

describe("an agent's vectors", () => {
  it('are not needed for it to be found by one word of many', () => {
    list('new', [], { description: 'Pottery' });
    expect(ids('evening classes in pottery for complete beginners')).toEqual(['new']);
    expect(index.vectors.lackingCount).toBe(1);
  });

  it('outlast a change of status, but not one of text, and those of the old text are not taken again', () => {
    const before = list('a', [0.8]);
    index.put(listedAgent('a', { description: before.description, status: 'protected' }));
    expect(ids('pottery')).toEqual(['a']);

    const after = { ...before, description: 'Other', changedAt: '2027-02-01T00:00:00.000Z' };
    index.put(after);
    fill(before, [0.8]);
    expect([ids('pottery'), index.vectors.lackingCount]).toEqual([[], 1]);
    fill(after, [0.6]);
    expect([ids('pottery'), index.vectors.lackingCount]).toEqual([['a'], 0]);
  });

  it('do not pass to the agent that takes its place', () => {
    list('old', [0.8]);
    index.remove('old');
    list('new', []);
    expect(ids('pottery')).toEqual([]);
  });
});

it('puts a match by words that is still to be embedded ahead of an agent that is merely near', () => {
  list('near', [0.3]);
  list('waiting', [], { description: 'Repairs bicycles.' });
  expect(ids('bicycle repair at home')).toEqual(['waiting', 'near']);
});
