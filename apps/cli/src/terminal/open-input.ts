import { open } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { Failure } from '#launcher/failure.js';
import { EXIT } from '../exit-code.js';

const CAUSES: Record<string, string> = { ENOENT: 'there is no such file', EACCES: 'permission is denied' };

/** A file that the user named, or standard input for `-`. */
export async function openInput(path: string): Promise<Readable> {
  if (path === '-') return process.stdin;
  const unreadable = (cause: string) => new Failure(`Cannot read ${path}: ${cause}.`, EXIT.usage);
  const file = await open(path).catch(({ code = '', message }: NodeJS.ErrnoException) => {
    throw unreadable(CAUSES[code] ?? message);
  });
  if (!(await file.stat()).isDirectory()) return file.createReadStream();
  await file.close();
  throw unreadable('it is a folder');
}
