#!/usr/bin/env node
import { buildIfStale, installIfStale } from './launcher/checkout.js';
import { launch } from './launcher/launch.js';
import { stopWithNpm } from './launcher/stop-with-npm.js';

stopWithNpm();
await launch(() => {
  installIfStale();
  buildIfStale();
  return import(new URL('../dist/apps/cli/main.js', import.meta.url).href);
});
