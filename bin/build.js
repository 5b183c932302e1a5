import { build, installIfStale } from './launcher/checkout.js';
import { launch } from './launcher/launch.js';

// `npm pack` and `npm link` run this in a clone where nothing may be installed yet.
await launch(() => {
  installIfStale();
  build();
});
