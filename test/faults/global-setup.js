import { buildIfStale } from '../../bin/launcher/checkout.js';
import setUp from '../support/global-setup.js';

/** Builds once, before several processes try to at the same time. */
export default function buildAndSetUp() {
  buildIfStale();
  return setUp();
}
