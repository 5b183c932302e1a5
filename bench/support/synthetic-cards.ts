import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { card03 } from '../../test/support/agent.js';

const SYLLABLES = Array.from('bdfgklmnprstvz').flatMap((start) => Array.from('aeiou', (end) => start + end));
const RARE_WORDS = 300_000;
const AGENTS_PER_HOST = 4;
const MOST_SKILLS = 7;

/** The shares of a text's words that come from the agent's topic, and from all the topics. The rest are invented. */
const SHARE = { topic: 0.4, language: 0.45 };

export function readToolE(file) {
  const root = process.env.ROLLCALL_REFERENCE_DATA;
  if (!root) throw new Error('Set ROLLCALL_REFERENCE_DATA to the folder that holds relevance/toole.');
  return readFileSync(join(root, 'relevance/toole', file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

const topics = readToolE('agents.jsonl').map(({ description }) =>
  description.toLowerCase().match(/\p{L}+/gu),
);
const language = topics.flat();

/** Numbers from 0 to 1 that depend only on the seed. */
export function randomFrom(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

function inventedWord(number) {
  const syllable = SYLLABLES[number % SYLLABLES.length];
  return syllable + (number < SYLLABLES.length ? 'x' : inventedWord(Math.floor(number / SYLLABLES.length)));
}

/** The position, among ToolE's tools, of the one that card `number` is about. */
export const topicOf = (number) => number % topics.length;

/**
 * Card `number` of an endless series, and its URL. It has about 130 words and on average four skills. The words
 * come from one ToolE tool's description (Huang et al., MetaTool, 2024), from all of them, and from a Zipf tail.
 */
export function syntheticCard(number) {
  const random = randomFrom(number);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const times = (most, make) => Array.from({ length: 1 + Math.floor(random() * most) }, make);
  const word = () => {
    const draw = random();
    if (draw < SHARE.topic) return pick(topics[topicOf(number)]);
    return draw < SHARE.topic + SHARE.language
      ? pick(language)
      : inventedWord(Math.floor(RARE_WORDS ** random()));
  };
  const longWord = (drawn = word()) => (drawn.length > 4 ? drawn : longWord());
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const sentence = (length) => `${capital(Array.from({ length }, word).join(' '))}.`;
  const skill = () => {
    const words = [longWord(), longWord()];
    return {
      id: words.join('-'),
      name: words.map(capital).join(' '),
      description: sentence(14),
      tags: times(4, () => longWord()),
      examples: [sentence(7)],
    };
  };

  const company = inventedWord(Math.floor(number / AGENTS_PER_HOST));
  const base = `https://${company}.example/agents/${number}`;
  const card = card03(`${base}/a2a`, {
    name: `${capital(company)} ${capital(longWord())}`,
    description: sentence(22),
    provider: { organization: capital(company), url: `https://${company}.example` },
    capabilities: { streaming: random() < 0.5, pushNotifications: random() < 0.2 },
    defaultOutputModes: [pick(['text/plain', 'application/json', 'text/markdown'])],
    skills: times(MOST_SKILLS, skill),
  });
  return { cardUrl: `${base}/.well-known/agent-card.json`, card };
}
