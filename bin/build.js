import { build } from './launcher/checkout.js';
import { launch } from './launcher/launch.js';

await launch(build);
