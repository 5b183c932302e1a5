export { EmbeddingModule } from './embedding.module.js';
export { Embeddings } from './embeddings.js';
export { ENCODER_STATES, EncoderHost } from './encoder-host.js';
export type { Tuning } from './model/known-models.js';
export { QueueEmbeddings } from './queue-embeddings.js';
export { cosine, PackedQuery } from './vector.js';
export { type StoredVectors, VectorStore } from './vector-store.js';
