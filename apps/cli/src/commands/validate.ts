import { command, JSON_OPTION } from '../define/command.js';
import { EXIT } from '../exit-code.js';
import { paragraphs, prose } from '../terminal/layout.js';
import { print } from '../terminal/print.js';
import { coloured } from '../terminal/style.js';
import type { Validation } from '../validate/validate.js';
import { tally } from '../views/findings.js';
import { reportView } from '../views/report.js';

const validationView = (validation: Validation) =>
  paragraphs(
    reportView(validation),
    prose(
      `${validation.target} is ${coloured(validation.valid ? 'valid' : 'invalid')}: ${tally(validation.findings)}.`,
    ),
  );

export const validateCommand = command(
  'validate <target>',
  'check a card file, domain or URL; needs no registry',
  {
    options: { '--strict': 'fail on warnings too', ...JSON_OPTION },
    examples: [
      'validate agent-card.json',
      'validate localhost:9999',
      'validate example.com --strict',
      'validate - < card.json',
    ],
  },
).action(async (target: string, options: { strict?: true; json?: true }) => {
  const { validate } = await import('../validate/validate.js');
  const validation = await validate(target, options);
  if (!validation.valid) process.exitCode = EXIT.failed;
  print(validation, validationView, options);
});
