import { inspect } from 'node:util';
import { ConsoleLogger, Logger, type LogLevel } from '@nestjs/common';
import { keepHeapSmall } from './heap.js';
import { SettingsError } from './settings-error.js';

export const STOP_DEADLINE_MS = 8000;

const LOG_LEVELS = { debug: 'debug', info: 'log', warn: 'warn', error: 'error' } satisfies Record<
  string,
  LogLevel
>;

export interface RunningService {
  /** Where it listens, if it does. */
  url?: string;
  close(): Promise<void>;
}

/** Leaves out Nest's account of its own start. */
class ServiceLogger extends ConsoleLogger {
  override log(message: unknown, ...rest: unknown[]): void {
    if (!/^(Nest\w+|InstanceLoader|RoutesResolver|RouterExplorer)$/.test(String(rest.at(-1))))
      super.log(message, ...rest);
  }
}

/** The life of an api or worker process: settings, logging, start, and a graceful stop. */
export async function runService<Settings extends { logLevel: keyof typeof LOG_LEVELS }>(
  readSettings: (env: NodeJS.ProcessEnv) => Settings,
  start: (settings: Settings) => Promise<RunningService>,
): Promise<void> {
  keepHeapSmall();
  // Node would also print the line that threw, and the bundled packages are one line.
  process.on('uncaughtException', crash);
  const stopRequested = new Promise((resolve) => {
    // `disconnect` means that the `rollcall serve` which forked us is gone.
    for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, resolve);
  });
  void stopRequested.then(() => setTimeout(() => process.exit(1), STOP_DEADLINE_MS));

  try {
    const settings = readSettings(process.env);
    Logger.overrideLogger(
      new ServiceLogger({
        json: !process.stdout.isTTY,
        prefix: 'Rollcall',
        logLevels: [LOG_LEVELS[settings.logLevel]],
      }),
    );
    const service = await start(settings);
    if (process.connected) process.send?.({ ready: true, url: service.url });
    else Logger.log(service.url ? `Started, at ${service.url}` : 'Started', 'Service');
    await stopRequested;
    await service.close();
    process.exit(0);
  } catch (error) {
    crash(error);
  }
}

function crash(error: unknown): void {
  process.stderr.write(`${error instanceof SettingsError ? error.message : inspect(error)}\n`);
  process.exit(1);
}
