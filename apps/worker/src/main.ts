import { databaseUrlOf, migrate } from '@app/database';
import { runService } from '@app/lifecycle';
import { startWorker } from './start-worker.js';

await runService(async (settings) => {
  await migrate(databaseUrlOf(settings));
  return startWorker(settings);
});
