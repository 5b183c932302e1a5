import type { Import } from '@app/crawl';
import { count, counted } from '@app/units';
import { fields, hanging, paragraphs } from '../terminal/layout.js';
import { coloured, dim } from '../terminal/style.js';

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
      State: coloured(made.state),
      Crawled: `${count(made.finished)} of ${counted(made.total, 'target')}`,
      Listed: counted(made.listed, 'agent'),
      Rejected: made.rejectedTotal > 0 && counted(made.rejectedTotal, 'line'),
    }),
    rejectionsView(made),
  );
