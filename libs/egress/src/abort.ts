const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/** Hundreds of visits share a signal, and an EventTarget walks all its listeners to add or remove one. */
export function watchAbort(signal: AbortSignal, onAbort: () => void): void {
  const known = watchers.get(signal);
  if (known) return void known.add(onAbort);
  const callbacks = new Set([onAbort]);
  watchers.set(signal, callbacks);
  signal.addEventListener('abort', () => callbacks.forEach((callback) => callback()), { once: true });
}

export function unwatchAbort(signal: AbortSignal, onAbort: () => void): void {
  watchers.get(signal)?.delete(onAbort);
}
