import { z } from 'zod';
import { type Setting, url } from '../setting.js';

const DEFAULT_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
const DEFAULT_HUB = 'https://huggingface.co';

export const searchSettings = {
  embeddingModel: {
    name: 'ROLLCALL_EMBEDDING_MODEL',
    schema: z
      .string()
      .default(DEFAULT_MODEL)
      .transform((name) => (name.toLowerCase() === 'off' ? undefined : name)),
    default: DEFAULT_MODEL,
    about:
      'The sentence encoder: a name on Hugging Face, a folder, or `off` for keywords alone. `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2` searches across languages. Give every api and worker the same.',
  },
  hubUrl: {
    name: 'HF_ENDPOINT',
    schema: url(/^https?:$/, DEFAULT_HUB)
      .transform((text) => text.replace(/\/+$/, ''))
      .default(DEFAULT_HUB),
    default: DEFAULT_HUB,
    about: 'Where models are downloaded from: Hugging Face, or a mirror of it.',
  },
} satisfies Record<string, Setting>;
