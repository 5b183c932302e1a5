// On Linux x64, onnxruntime-node's install script downloads CUDA libraries unless their files exist. Rollcall never
// loads them. A checkout's .npmrc turns that off, but a package has none; so this runs first, and leaves empty files.
import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const isPackage = !existsSync(new URL('../.npmrc', import.meta.url));

if (isPackage && process.platform === 'linux' && process.arch === 'x64') {
  const manifest = createRequire(import.meta.url).resolve('onnxruntime-node/package.json');
  for (const provider of ['cuda', 'shared', 'tensorrt']) {
    const file = join(manifest, `../bin/napi-v6/linux/x64/libonnxruntime_providers_${provider}.so`);
    writeFileSync(file, '', { flag: 'a' });
  }
}
