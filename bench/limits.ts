// How long the costliest documents hold the event loop at their limit, and how that grows from a quarter of it.
import { costOf, READERS } from './limits/readers.js';
import { figure, heading } from './support/index.js';

/** Proportion is 4 and a square is 16. The collector and the caches make up some of the difference. */
const MOST_GROWTH = 8;
/** Below these, a ratio is noise. */
const LEAST = { cpuMs: 5, megabytes: 8 };

for (const [reader, [, , documents]] of Object.entries(READERS)) {
  for (const document of Object.keys(documents)) {
    const [quarter, whole] = [await costOf(reader, document, 1 / 4), await costOf(reader, document, 1)];
    const growth = (cost) => whole[cost] / Math.max(quarter[cost], LEAST[cost]);
    heading(`${reader}: ${document}`);
    figure('CPU at a quarter of the limit', quarter.cpuMs, { unit: 'ms' });
    figure('CPU at the limit', whole.cpuMs, { unit: 'ms' });
    figure('Heap at the limit', whole.megabytes, { unit: 'MB' });
    figure('Growth of CPU', growth('cpuMs'), { unit: '×', atMost: MOST_GROWTH });
    figure('Growth of heap', growth('megabytes'), { unit: '×', atMost: MOST_GROWTH });
  }
}
