import { z } from 'zod';
import { defaultDataDir } from '../data-dir.js';
import { oneOf, type Setting, url, wholeNumber } from '../setting.js';

export const serviceSettings = {
  port: {
    name: 'PORT',
    schema: wholeNumber(0, 65_535).default(3000),
    default: '3000',
    about: 'The port that the api listens on.',
  },
  host: {
    name: 'ROLLCALL_HOST',
    schema: z.string().default('127.0.0.1'),
    default: '127.0.0.1',
    about: 'The address that the api listens on.',
  },
  publicUrl: {
    name: 'ROLLCALL_PUBLIC_URL',
    schema: url(/^https?:$/, 'https://registry.example')
      .transform((text) => new URL(text).href.replace(/\/$/, ''))
      .optional(),
    default: "the request's own origin",
    about:
      'The address in our own card and links. Besides its host, only IP addresses and names without a dot are accepted as `Host`.',
  },
  databaseUrl: {
    name: 'DATABASE_URL',
    schema: z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must be a URL such as postgres://user:password@host/database')
      .optional(),
    default: 'a private Postgres in the data folder',
    about: 'Postgres 15 or later. It holds all state.',
  },
  redisUrl: {
    name: 'REDIS_URL',
    schema: url(/^rediss?:$/, 'redis://host:6379').optional(),
    default: 'the queue lives in Postgres',
    about: 'Redis for the queue, set to `noeviction`.',
  },
  dataDir: {
    name: 'ROLLCALL_DATA_DIR',
    schema: z.string().default(defaultDataDir),
    default: "the user's data folder",
    about: 'Holds the private Postgres and the admin token.',
  },
  logLevel: {
    name: 'ROLLCALL_LOG_LEVEL',
    schema: oneOf('debug', 'info', 'warn', 'error').default('info'),
    default: 'info',
    about: '`debug`, `info`, `warn` or `error`.',
  },
} satisfies Record<string, Setting>;
