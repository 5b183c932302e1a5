import { z } from 'zod';

export const robots = z.enum(['obey', 'ignore']).describe("Whether the host's robots.txt binds Rollcall.");

export const robotsChoice = z.object({ host: z.string(), robots });
