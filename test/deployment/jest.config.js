import base from '../../jest.config.js';

/** The ways to run Rollcall. Needs Postgres, redis-server, docker-compose, hadolint and an npm registry. */
export default {
  ...base,
  testMatch: ['<rootDir>/test/deployment/*.spec.ts'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/deployment/global-setup.js',
  testTimeout: 120_000,
  // The specs spend much of their time waiting for npm or for a process to start.
  maxWorkers: 3,
};
