import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe } from '@jest/globals';

const root = process.env.ROLLCALL_REFERENCE_DATA;

/** A path inside the folder of third-party cards, schemas and benchmarks, which is not part of this project. */
export const referencePath = (...segments) => resolve(root, ...segments);

if (root && !existsSync(root)) throw new Error(`ROLLCALL_REFERENCE_DATA names no folder: ${root}`);

/** Skipped unless ROLLCALL_REFERENCE_DATA is set. Read files inside tests or hooks, not in the suite's body. */
export const describeWithReferenceData = root ? describe : describe.skip;
