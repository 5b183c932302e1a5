import { randomBytes } from 'node:crypto';
import { agentSite } from '../support/agent-site.js';

export const TOPICS = ['parcels', 'invoices', 'weather', 'flights', 'recipes', 'contracts', 'music'];

/** One card in this many is different at every read, and has a word that no card has had before. */
export const CHANGING_EVERY = 100;

const numberIn = (path) => Number(/^\/agents\/(\d+)/.exec(path)?.[1]);
const isChanging = (number) => number % CHANGING_EVERY === 0;

const answer = agentSite((_host, base) => {
  const number = numberIn(base);
  const news = isChanging(number) ? ` Code word ${randomBytes(6).toString('hex')}.` : '';
  return {
    name: `Desk ${number}`,
    description: `Answers questions about ${TOPICS[number % TOPICS.length]}.${news}`,
  };
});

export default () => (request) =>
  answer(isChanging(numberIn(request.url)) ? { ...request, headers: {} } : request);
