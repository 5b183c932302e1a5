import { defineRules } from '@app/card';

export const admissionRules = defineRules({
  'agent-stays-removed': {
    severity: 'warning',
    summary: 'The card belongs to an agent that was removed on request.',
    fix: "Ask its owner or this registry's operator to restore the agent.",
  },
  'agent-blocked': {
    severity: 'warning',
    summary: "This registry's operator has blocked the card's host, its domain or the agent.",
    fix: "Ask this registry's operator to lift the block.",
  },
  'quota-exceeded': {
    severity: 'warning',
    summary:
      'The card would take its site, or the whole registry, past what may be listed without a key. Removed agents count for as long as they are stored.',
    fix: "Ask this registry's operator for a key, and submit the card with it.",
  },
});
