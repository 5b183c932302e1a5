import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Failure } from '#launcher/failure.js';

const SQLITE_BUSY = 5;

/**
 * Takes the folder for this process. Node has no file locks, but its SQLite holds one of the system's,
 * which ends with the process however that ends: there is never a stale lock to judge.
 */
export function lockDataFolder(folder: string): Disposable {
  const path = join(folder, 'lock');
  writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  const lock = new DatabaseSync(path);
  try {
    lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY)) throw error;
    throw new Failure(
      `Another Rollcall is using the data folder ${folder}. Stop it, or choose another folder with --data-dir.`,
    );
  }
}
