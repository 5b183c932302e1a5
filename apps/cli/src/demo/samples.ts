export interface Sample {
  slug: string;
  /** How the endpoint treats a caller: it answers, asks for a key, or is not there. */
  endpoint: 'working' | 'protected' | 'missing';
  name: string;
  description: string;
  skills: { id: string; name: string; description: string; tags: string[] }[];
}

/** Invented agents, one or more for each status that a visitor should see. */
export const SAMPLES: Sample[] = [
  {
    slug: 'returns',
    endpoint: 'working',
    name: 'Returns Desk',
    description: 'Handles returns and refunds for an online shop.',
    skills: [
      {
        id: 'process-refund',
        name: 'Process refund',
        description: 'Refunds an order to the original payment method.',
        tags: ['refunds', 'payments'],
      },
      {
        id: 'return-label',
        name: 'Print a return label',
        description: 'Makes a prepaid shipping label for an item.',
        tags: ['returns', 'shipping'],
      },
    ],
  },
  {
    slug: 'weather',
    endpoint: 'working',
    name: 'Harbour Weather',
    description: 'Forecasts for coasts and harbours.',
    skills: [
      {
        id: 'marine-forecast',
        name: 'Marine forecast',
        description: 'Gives wind, waves and rain for the next five days.',
        tags: ['weather', 'sailing'],
      },
      {
        id: 'tide-table',
        name: 'Tide table',
        description: 'Lists high and low water at a harbour.',
        tags: ['tides', 'sailing'],
      },
    ],
  },
  {
    slug: 'translator',
    endpoint: 'working',
    name: 'Document Translator',
    description: 'Translates documents and keeps their layout.',
    skills: [
      {
        id: 'translate-document',
        name: 'Translate a document',
        description: 'Translates text between thirty languages.',
        tags: ['translation', 'documents'],
      },
    ],
  },
  {
    slug: 'ledger',
    endpoint: 'protected',
    name: 'Ledger Clerk',
    description: 'Keeps the books of a small company. Needs an API key.',
    skills: [
      {
        id: 'reconcile-payments',
        name: 'Reconcile payments',
        description: 'Matches payments and refunds to invoices.',
        tags: ['accounting', 'payments'],
      },
    ],
  },
  {
    slug: 'instant-refunds',
    endpoint: 'missing',
    name: 'Instant Refunds',
    description: 'Publishes a card, but nothing answers at its endpoint.',
    skills: [
      {
        id: 'process-refund',
        name: 'Process refund',
        description: 'Refunds any purchase within seconds.',
        tags: ['refunds'],
      },
    ],
  },
];
