import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { readSettings } from '@app/config';
import { EncoderThread } from '../../libs/embedding/src/encoder-thread.js';
import { makeOnce } from '../../libs/embedding/src/model/make-once.js';
import { ModelFolder } from '../../libs/embedding/src/model/model-folder.js';
import { ModelCache } from '../../libs/embedding/src/model/model-cache.js';
import { prepareModel } from '../../libs/embedding/src/model/prepare-model.js';
import { DEFAULT_MODEL, MODEL_CACHE } from '../support/models.js';

const TEXTS = ['refund', 'Which train leaves for the airport first tomorrow?', 'A long day. '.repeat(60)];

const settings = readSettings({ HF_ENDPOINT: process.env.HF_ENDPOINT, ROLLCALL_DATA_DIR: MODEL_CACHE });
const { signal } = new AbortController();

/** By hand, since the cache would prefer the repository's own ONNX file. */
async function originalWeights() {
  const path = join(MODEL_CACHE, 'original-weights');
  const fill = async (draft) => {
    for (const file of ['config.json', 'model.safetensors']) {
      const response = await fetch(
        `${settings.hubUrl}/sentence-transformers/all-MiniLM-L6-v2/resolve/main/${file}`,
      );
      expect(response.status).toBe(200);
      await writeFile(join(draft, file), response.body);
    }
  };
  await makeOnce(path, fill, signal);
  return new ModelFolder(path);
}

async function vectorsOf(model) {
  const thread = await EncoderThread.start({ model: { ...model, background: [] }, yields: false });
  return Promise.all(TEXTS.map((text) => thread.encode(text))).finally(() => thread.stop());
}

it("converts the default model's original weights to an encoder that agrees with its published ONNX build", async () => {
  const cache = new ModelCache(settings, signal, () => {});
  const { files } = await prepareModel(DEFAULT_MODEL, cache);
  const original = await originalWeights();
  const published = await vectorsOf(files);
  const converted = await vectorsOf({ ...files, onnx: await cache.onnxOf(original, 'model.safetensors') });
  const cosines = published.map((vector, at) =>
    vector.reduce((sum, value, i) => sum + value * converted[at][i], 0),
  );
  expect(Math.min(...cosines)).toBeGreaterThan(0.95);
});
