import { z } from 'zod';
import { vetUrl } from '@app/egress';
import { testResultSchema } from '@app/probe';

export const testMessageSchema = z
  .object({
    id: z.string(),
    url: z.string().describe('The endpoint that gets the message.'),
    tenant: z.string().describe('Empty for none.'),
    text: z.string(),
    setBy: z.enum(['operator', 'owner']),
    result: testResultSchema.nullable().describe('Null until it has been sent.'),
    nextAt: z.iso.datetime(),
  })
  .meta({ id: 'TestMessage' });

export type TestMessage = z.infer<typeof testMessageSchema>;

/** Whom a message is for. There is one message for each, however many cards name it. */
export type Addressee = Pick<TestMessage, 'url' | 'tenant'>;

interface Declared {
  url: string;
  tenant?: string;
}

export function addresseeOf({ url, tenant = '' }: Declared): Addressee {
  const vetted = vetUrl(url);
  return { url: vetted.ok ? vetted.url : url, tenant };
}

export function names(declared: Declared, { url, tenant }: Addressee): boolean {
  const own = addresseeOf(declared);
  return own.url === url && own.tenant === tenant;
}
