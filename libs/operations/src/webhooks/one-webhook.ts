import { z } from 'zod';

/** What the operations on one webhook have in common. */
export const oneWebhook = {
  access: 'webhooks-or-owner',
  input: z.strictObject({ id: z.string().describe("The webhook's id.") }),
  example: { id: '0199a1c4-5f0e-7b3a-9d41-6c2e8f7a1b05' },
} as const;
