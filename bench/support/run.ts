import { readdirSync } from 'node:fs';
import { basename } from 'node:path';

const folder = new URL('..', import.meta.url);
const names = readdirSync(folder)
  .filter((file) => file.endsWith('.ts'))
  .map((file) => basename(file, '.ts'));

// The benchmark sees only its own arguments.
const [name] = process.argv.splice(2, 1);
if (names.includes(name)) {
  await import(new URL(`${name}.ts`, folder).href);
} else {
  console.error(`Usage: npm run bench -- <name> [options], where the name is one of: ${names.join(', ')}`);
  process.exitCode = 2;
}
