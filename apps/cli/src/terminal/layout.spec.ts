import { describe, expect, it } from '@jest/globals';
import { stripVTControlCharacters } from 'node:util';
import { table } from './layout.js';

const ROWS = [
  { name: '荷物追跡エージェント、とても長い名前', agents: '5', id: 'a'.repeat(12), note: '' },
  { name: 'Parcel', agents: '1,200', id: 'b'.repeat(12), note: '' },
];
const COLUMNS = [
  ['name', ({ name }) => name, 'cut'],
  ['agents', ({ agents }) => agents, 'number'],
  ['note', ({ note }) => note],
  ['id', ({ id }) => id, 'optional'],
];
const linesAt = (width) => stripVTControlCharacters(table(ROWS, COLUMNS, width)).split('\n');

describe('a table', () => {
  it('aligns wide characters and numbers, and leaves an empty column out', () => {
    expect(linesAt(Infinity)).toEqual([
      'NAME                                  AGENTS  ID',
      '荷物追跡エージェント、とても長い名前       5  aaaaaaaaaaaa',
      'Parcel                                 1,200  bbbbbbbbbbbb',
    ]);
  });

  it('cuts long text to fit', () => {
    expect(linesAt(43)[1]).toBe('荷物追跡エージェント…       5  aaaaaaaaaaaa');
  });

  it('cuts coloured text without leaving its colour on', () => {
    const cell = () => '\u001B[31mone two three four\u001B[39m';
    expect(table([{}], [['word', cell, 'cut']], 10).split('\n')[1]).toBe('\u001B[31mone two t\u001B[39m…');
  });

  it('holds every agent of a large registry', () => {
    const rows = Array.from({ length: 100_000 }, () => ROWS[1]);
    expect(table(rows, COLUMNS, Infinity).split('\n')).toHaveLength(100_001);
  });

  it('drops an optional column before the text becomes unreadable', () => {
    expect(linesAt(35)[1]).toBe('荷物追跡エージェント、とて…       5');
  });
});
