import { expect, it } from '@jest/globals';
import { withoutFrame } from './frames.js';

it.each([
  ['find an agent for this: can I offer a discount', 'can I offer a discount'],
  ['Is there an agent that can help me book a flight', 'book a flight'],
  ['find an agent that can find flights', 'find flights'],
  ["I'm looking for a tool to translate contracts", 'translate contracts'],
  ['which agent handles payroll', 'payroll'],
  ['which agent should I use for payroll', 'payroll'],
  ['Which agent can I use to run the payroll', 'run the payroll'],
  ['Which agent does payroll', 'payroll'],
  ['what agent translates contracts', 'translates contracts'],
  ['where can I find an agent for payroll', 'payroll'],
  ['how do I find an agent for payroll', 'payroll'],
  ['tell me which agent can refund an order', 'refund an order'],
  ['Find an agent with access to Jira', 'access to Jira'],
  ['find the payroll agent', 'payroll'],
  ['I need help with payroll', 'payroll'],
  ['find an agent that can… refund an order', 'refund an order'],
  ["J'ai besoin d'un agent pour la paie", 'la paie'],
  ['哪个智能体可以翻译文档', '翻译文档'],
  ['我需要一个智能体来翻译文档', '翻译文档'],
  ['who can refund an order', 'refund an order'],
  ['agent for time off', 'time off'],
  ['I need a payroll agent', 'payroll'],
  ['refund an order. Which agent can do this?', 'refund an order'],
  ['Please, can you help me reset a password', 'reset a password'],
  ['Finde einen Agenten, der Rechnungen erstellt', 'Rechnungen erstellt'],
  ['Busca un agente que pueda traducir', 'traducir'],
  ['返金ができるエージェントを探して', '返金'],
  ['帮我找一个能翻译文档的智能体', '翻译文档'],
  ['환불을 위한 에이전트를 찾아줘', '환불'],
])('reads %j as %j', (framed, need) => expect(withoutFrame(framed)).toBe(need));

it.each(['find an agent', 'parse a user agent', 'chat rooms for agents', 'find a hotel', 'who is on call', 'I need help desk software', 'how to get a service to restart', 'get the user agent'])(
  'leaves %j as it is',
  (need) => expect(withoutFrame(need)).toBe(need),
);
