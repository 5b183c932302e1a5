import { siteOf } from '@app/egress';

export const siteAt = (url: string): string => siteOf(new URL(url).hostname);
