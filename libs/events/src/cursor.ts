import { Problem } from '@app/problem';

/** The cursor that comes before every event. */
export const FEED_START = '0';

export const CURSOR_PATTERN = /^\d{1,15}(-\d{1,15})?$/;

/** The ids that the feed spans. Up to `horizon`, only the events that listed today's agents are left. */
export interface Extent {
  horizon: number;
  head: number;
}

/**
 * A cursor is an event's id. Below the horizon it names the horizon too, which tells a replay that began
 * after old events were dropped from a reader who has missed them.
 */
export function cursorAt(id: string, { horizon }: Pick<Extent, 'horizon'>): string {
  return Number(id) < horizon ? `${id}-${horizon}` : id;
}

export function idOf(cursor: string): string {
  return cursor.replace(/-.*/, '');
}

/** Throws unless everything that a reader at this cursor needs is still there. */
export function requireUsable(cursor: string, { horizon, head }: Extent): void {
  const [id = 0, seenHorizon] = cursor.split('-').map(Number);
  if (id > head) throw startAgain('This cursor is ahead of the feed, so it is from another database.');
  if (id === 0 || id >= horizon || seenHorizon === horizon) return;
  throw startAgain('Events that followed this cursor are past retention.');
}

function startAgain(detail: string): Problem {
  const fix =
    'Start again: drop your copy and read the feed without a cursor, which gives every listed agent.';
  return new Problem({ status: 410, code: 'cursor-expired', detail, fix });
}
