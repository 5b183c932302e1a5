export { Dispatcher } from './dispatcher.js';
export { QueueModule } from './queue.module.js';
export { Queues } from './queues.js';
export type { Backlog, Chore, Leased } from './work.js';
export { BacklogDepths } from './backlog-depths.js';
