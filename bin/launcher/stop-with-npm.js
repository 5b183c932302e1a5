const POLL_MS = 1000;

/** The ways in which npm runs a registry in the foreground. */
const FOREGROUND_SCRIPTS = ['start', 'demo', 'npx'];

/**
 * Stops this process once the npm that runs it is gone. npm passes on only SIGINT and SIGTERM, and only to
 * its shell, which dies of them and leaves us to another parent.
 */
export function stopWithNpm() {
  if (!FOREGROUND_SCRIPTS.includes(process.env.npm_lifecycle_event ?? '')) return;
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.kill(process.pid, 'SIGTERM'), POLL_MS).unref();
}
