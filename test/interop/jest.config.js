import base from '../../jest.config.js';

/** Rollcall against clients and agents that others wrote. Needs python3 and go on PATH, and installs the rest. */
export default {
  ...base,
  testMatch: ['<rootDir>/test/interop/*.spec.ts'],
  testPathIgnorePatterns: [],
  globalSetup: '<rootDir>/test/interop/global-setup.js',
  testTimeout: 60_000,
};
