/**
 * Aborts when this process is asked to stop, or the launcher that started it is gone.
 * Repeats change nothing, since one Ctrl-C arrives from the terminal and again from npm.
 */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect'])
    process.on(event, () => controller.abort());
  if (process.send && !process.connected) controller.abort();
  process.channel?.unref();
  return controller.signal;
}
