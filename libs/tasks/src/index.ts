export { ExpireTasks } from './expire-tasks.js';
export { RecentTasks } from './recent-tasks.js';
