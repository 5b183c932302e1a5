import base from '../../jest.config.js';

/** Crashes, outages and an upgrade, on the built product. Needs Linux, Postgres, redis-server and docker-compose. */
export default {
  ...base,
  testMatch: ['<rootDir>/test/faults/*.spec.ts'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/faults/global-setup.js',
  testTimeout: 180_000,
  // The specs spend much of their time waiting for a lease to run out or for a process to start.
  maxWorkers: 2,
};
