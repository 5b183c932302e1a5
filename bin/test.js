import { installIfStale, root } from './launcher/checkout.js';
import { launch } from './launcher/launch.js';
import { runInPlace } from './launcher/run.js';

const JEST = [
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  'node_modules/jest/bin/jest.js',
];

await launch(() => {
  installIfStale();
  return runInPlace(process.execPath, [...JEST, ...process.argv.slice(2)], { cwd: root, stdio: 'inherit' });
});
