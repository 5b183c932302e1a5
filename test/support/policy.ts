import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

const folder = mkdtempSync(join(tmpdir(), 'rollcall-policy-'));
let written = 0;

afterAll(() => rmSync(folder, { recursive: true }));

/** The path of a file with this content, which lasts until the spec file ends. */
export function scratchFile(content) {
  const file = join(folder, String(++written));
  writeFileSync(file, content);
  return file;
}

/** The setting for a policy file with these rules. */
export const policyWith = (...rules) => ({ ROLLCALL_POLICY_FILE: scratchFile(JSON.stringify({ rules })) });
