export { and, optionalFilters, or } from '@prisma/orm-postgres/orm-client';
export { default as sql, empty, join, raw, type Sql } from 'sql-template-tag';
export {
  Database,
  escapeLike,
  jsonArray,
  lock,
  recordset,
  type Row,
  type Session,
  type StatementOptions,
} from './database.js';
export { DatabaseModule } from './database.module.js';
export { cannotWrite, isUnavailable } from './errors.js';
export { groupCalls } from './group-calls.js';
export { migrate, prepareDatabase } from './migrate.js';
export { announce, Mirror } from './mirror.js';
export { Notifications, notify } from './notifications.js';
export { connectionOptions } from './pool.js';
export { resolveDatabaseUrl } from './database-url.js';
