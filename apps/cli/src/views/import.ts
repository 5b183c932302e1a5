import type { Import } from '@app/crawl';
import { fields, hanging, paragraphs } from '../terminal/layout.js';
import { count, dim, plural, signal } from '../terminal/style.js';

const MAX_REJECTIONS_SHOWN = 20;

export function rejectionsView({
  rejected,
  rejectedTotal,
}: Pick<Import, 'rejected' | 'rejectedTotal'>): string {
  const shown = rejected.slice(0, MAX_REJECTIONS_SHOWN);
  const width = String(shown.at(-1)?.line).length;
  const lines = shown.map(({ line, reason }) =>
    hanging(`${dim(`Line ${String(line).padStart(width)}`)}  `, reason),
  );
  if (rejectedTotal > shown.length) {
    lines.push(
      dim(`${count(rejectedTotal - shown.length)} more; --json has the first ${count(rejected.length)}.`),
    );
  }
  return lines.join('\n');
}

export const importView = (made: Import): string =>
  paragraphs(
    fields({
      Import: made.id,
      State: signal(made.state),
      Crawled: `${count(made.finished)} of ${plural(made.total, 'target')}`,
      Listed: plural(made.listed, 'agent'),
      Rejected: made.rejectedTotal > 0 && plural(made.rejectedTotal, 'line'),
    }),
    rejectionsView(made),
  );
