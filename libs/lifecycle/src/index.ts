export { QuietLog } from './quiet-log.js';
export { repeat } from './repeat.js';
export { runService, type Service } from './run-service.js';
