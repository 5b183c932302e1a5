import Sequencer from '@jest/test-sequencer';

/** Specs that spend most of their time waiting for a timer. */
const WAITING =
  /[\\/](crowding|dispatcher|embedding|encoder-host|environment|failed-reads|imports|mishaps|outages|resolver|stalls)\.spec/;
const WHOLE_PRODUCT = /test[\\/]e2e[\\/]/;

const kindOf = ({ path }) => (WAITING.test(path) ? 'waiting' : WHOLE_PRODUCT.test(path) ? 'slow' : 'quick');

/**
 * Jest starts the largest files first, or the slowest of the last run. Here the whole-product specs go before the
 * others, so that none ends a run alone, and take turns with those that wait, so that the cores are never idle.
 */
export default class BusyCores extends Sequencer {
  async sort(specs) {
    const { waiting = [], slow = [], quick = [] } = Object.groupBy(await super.sort(specs), kindOf);
    const busy = [...slow, ...quick];
    return [...waiting.flatMap((spec, at) => [busy[at] ?? [], spec].flat()), ...busy.slice(waiting.length)];
  }
}
