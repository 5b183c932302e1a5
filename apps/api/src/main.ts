import { databaseUrlOf, migrate } from '@app/database';
import { runService } from '@app/lifecycle';
import { startApi } from './start-api.js';

await runService(async (settings) => {
  await migrate(databaseUrlOf(settings));
  return startApi(settings);
});
