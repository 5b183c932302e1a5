import { type Settings, SettingsError } from '@app/config';

export function databaseUrlOf({ databaseUrl }: Settings): string {
  if (databaseUrl === undefined) throw new SettingsError('DATABASE_URL must be set to run a single role.');
  return databaseUrl;
}

export function connectionOptions(settings: Settings) {
  return {
    connectionString: databaseUrlOf(settings),
    application_name: 'rollcall',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // The system's own wait is two hours.
    keepAliveInitialDelayMillis: 10_000,
  };
}
