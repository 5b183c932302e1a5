import { rmSync, writeFileSync } from 'node:fs';
import { USER } from './cluster.js';

/** Writes the password in the form that libpq reads, which it does only from a file that is its owner's alone. */
export function writePassfile(path: string, password: string): void {
  const entry = `127.0.0.1:*:*:${USER}:${password.replaceAll(/[\\:]/g, '\\$&')}\n`;
  rmSync(path, { force: true });
  writeFileSync(path, entry, { mode: 0o600, flag: 'wx' });
}

/**
 * An address that is safe in a program's arguments, which every user of the machine can read.
 * The empty `password` keeps a PGPASSWORD that is meant for another server from taking the file's place.
 */
export const passfileUrl = (path: string, port: number): string =>
  `postgres://${USER}@127.0.0.1:${port}/postgres?password=&passfile=${encodeURIComponent(path)}`;
