/** Fewer hosts that fail together may well have one operator. */
const MIN_SILENT = 5;
const SILENT_SHARE = 0.9;

/** `unknown`: the host was not asked, as when its budget is spent. */
export type Response = 'connected' | 'silent' | 'unknown';

/**
 * Tries hosts that answered recently, and gives the silent ones if they are nine in ten and at least five.
 * It stops as soon as too many have connected, which while all is well takes three requests.
 */
export async function canvass<Witness>(
  witnesses: readonly Witness[],
  ask: (witness: Witness) => Promise<Response>,
): Promise<Witness[] | undefined> {
  if (witnesses.length < MIN_SILENT) return undefined;
  const silent: Witness[] = [];
  let connected = 0;
  const enough = 1 + witnesses.length - Math.max(MIN_SILENT, Math.ceil(witnesses.length * SILENT_SHARE));
  const { promise: refuted, resolve: refute } = Promise.withResolvers<void>();

  async function hear(witness: Witness): Promise<void> {
    const response = await ask(witness);
    if (response === 'silent') silent.push(witness);
    if (response === 'connected' && (connected += 1) >= enough) refute();
  }
  for (const wave of [witnesses.slice(0, enough), witnesses.slice(enough)]) {
    await Promise.race([refuted, Promise.all(wave.map(hear))]);
    if (connected >= enough) return undefined;
  }
  return silent.length >= Math.max(MIN_SILENT, (silent.length + connected) * SILENT_SHARE)
    ? silent
    : undefined;
}
