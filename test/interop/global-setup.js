import setUpDatabases from '../support/global-setup.js';
import { installPeers } from './install.js';

export default async function setUp() {
  await installPeers();
  await setUpDatabases();
}
