// Documents that are as costly to read as we know how to make them, each just under `size` bytes.
import { card03 } from './agent.js';

const repeated = (unit, size) => unit.repeat(Math.floor(size / unit.length));
const array = (item, size) => `[${repeated(`${item},`, size - item.length - 2)}${item}]`;

function object(value, size) {
  const length = Math.floor(size / (value.length + 8));
  return `{${Array.from({ length }, (_, at) => `"${at.toString(36)}":${value}`).join()}}`;
}

const cardWith = (field, jsonOf) => (size, endpoint) =>
  JSON.stringify(card03(endpoint, { [field]: '@' })).replace('"@"', jsonOf(size - 1000));

export const hostileCards = {
  numbers: cardWith('extra', (size) => array('1', size)),
  keys: cardWith('extra', (size) => object('1', size)),
  'security schemes': cardWith('securitySchemes', (size) => object('{}', size)),
  capabilities: cardWith('capabilities', (size) => object('1', size)),
  signatures: cardWith('signatures', (size) => array('{}', size)),
  'tags in one string': cardWith('skills', (size) => `[{"id":"a","tags":"${repeated('a,', size)}"}]`),
  'a late syntax error': cardWith('extra', (size) => `"${repeated('\\n', size)}",`),
};

export const hostileTexts = {
  'one line of paths': (size) => `agent${repeated(' /a', size - 5)}`,
  'lines of file names': (size) => repeated('agent a.b\n', size),
  'a long base': (size) =>
    `Base URL: http://127.0.0.1/${repeated('a', size / 2)}\n${repeated('agent a.b\n', size / 2 - 30)}`,
  brackets: (size) => repeated(`agent ${'['.repeat(100)}\n`, size),
};

export const hostilePages = {
  links: (size) => repeated('<a href=a>', size),
  attributes: (size) => `<a${repeated(' b', size - 2)}`,
};

export const hostileManifests = {
  'empty entries': (size) => `{"entries":${array('{}', size - 12)}}`,
  'other links': (size) => `{"entries":${array('{"url":"a"}', size - 12)}}`,
};

const lineOf = (unit) => (size) => `x${repeated(unit, size - 6)}; x\n`;

export const hostileLists = {
  'carriage returns': lineOf('\r'),
  commas: lineOf(','),
  dots: lineOf('a.'),
};
