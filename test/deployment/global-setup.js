import { buildIfStale } from '../../bin/launcher/checkout.js';
import setUp from '../support/global-setup.js';

/** Builds once, so that no spec replaces the build while another runs it. */
export default function setUpDeployment(...configs) {
  buildIfStale();
  return setUp(...configs);
}
