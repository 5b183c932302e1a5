import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DIMENSIONS = 64;
const POSITIONS = 128;
const SPECIAL = ['[UNK]', '[CLS]', '[SEP]'];

/**
 * The files of a real, tiny BERT with no layers, which needs no download. The words of each of the `synonyms` share a
 * direction, at right angles to the others', and all other words have none.
 */
export function toyModel(synonyms) {
  const words = [...SPECIAL, ...synonyms.flat()];
  const table = new Float32Array(words.length * DIMENSIONS);
  synonyms.forEach((group, direction) => {
    for (const word of group) table.set([1, -1], words.indexOf(word) * DIMENSIONS + 2 * direction);
  });
  const zeros = (rows) => [new Float32Array(rows * DIMENSIONS), [rows, DIMENSIONS]];
  return {
    'config.json': JSON.stringify({
      model_type: 'bert',
      hidden_act: 'gelu',
      num_hidden_layers: 0,
      num_attention_heads: 1,
      layer_norm_eps: 1e-12,
    }),
    'tokenizer_config.json': '{}',
    'tokenizer.json': JSON.stringify({
      added_tokens: [],
      normalizer: { type: 'BertNormalizer', lowercase: true },
      pre_tokenizer: { type: 'BertPreTokenizer' },
      post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
      decoder: null,
      model: {
        type: 'WordPiece',
        unk_token: '[UNK]',
        continuing_subword_prefix: '##',
        vocab: Object.fromEntries(words.map((word, id) => [word, id])),
      },
    }),
    'model.safetensors': safetensors({
      'embeddings.word_embeddings.weight': [table, [words.length, DIMENSIONS]],
      'embeddings.position_embeddings.weight': zeros(POSITIONS),
      'embeddings.token_type_embeddings.weight': zeros(1),
      'embeddings.LayerNorm.weight': [new Float32Array(DIMENSIONS).fill(1), [DIMENSIONS]],
      'embeddings.LayerNorm.bias': [new Float32Array(DIMENSIONS), [DIMENSIONS]],
    }),
  };
}

function safetensors(tensors) {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, [values, shape]]) => [
    name,
    { dtype: 'F32', shape, data_offsets: [end, (end += values.byteLength)] },
  ]);
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([
    length,
    header,
    ...Object.values(tensors).map(([values]) => Buffer.from(values.buffer)),
  ]);
}

export function writeModel(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** A route for `startSite` that answers as Hugging Face does for a model of any name with these files. */
export const hubRoute = (files) => (request, response) => {
  const content = files[request.path.split('/').slice(5).join('/')];
  response.writeHead(content === undefined ? 404 : 200).end(content);
};
