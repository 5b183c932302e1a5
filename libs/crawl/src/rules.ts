import { defineRules } from '@app/card';

export const crawlRules = defineRules({
  'crawl-failed': {
    severity: 'error',
    summary: 'The crawl kept failing through a fault of the registry, not of the site.',
    fix: "Submit the target again, and tell this registry's operator if that fails too.",
  },
  'report-shortened': {
    severity: 'advice',
    summary:
      'A validation found more than is kept for a caller without a key, so its report leaves agents out.',
    fix: "Validate each card's URL by itself, or use a key.",
  },
});
