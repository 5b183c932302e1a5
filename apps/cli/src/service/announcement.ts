import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** How the `rollcall` command finds the registry that runs on a data folder. */
export interface Announcement {
  url: string;
  /** Whether the admin token in use is the folder's, and not one from the environment. */
  tokenIsStored: boolean;
}

const fileIn = (folder: string) => join(folder, 'service.json');
const announced = new Set<string>();

/** Leaves the announcement in the folder for as long as this process lives. */
export function announce(folder: string, announcement: Announcement): void {
  const file = fileIn(folder);
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify({ ...announcement, pid: process.pid }), { mode: 0o600 });
  renameSync(draft, file);
  if (!announced.has(file)) process.once('exit', () => rmSync(file, { force: true }));
  announced.add(file);
}

/** Nothing, unless the process that made it still runs: one that was killed leaves its file behind. */
export function readAnnouncement(folder: string): Announcement | undefined {
  try {
    const announcement = JSON.parse(readFileSync(fileIn(folder), 'utf8')) as Announcement & { pid: number };
    process.kill(announcement.pid, 0);
    return announcement;
  } catch {
    return undefined;
  }
}
