import sql from 'sql-template-tag';
import type { Session } from './database.js';

/** Advisory lock keys. A transaction that needs several takes them in this order. */
export const LOCKS = { migrations: 7_201_001, listings: 7_201_002, feed: 7_201_003 } as const;

/** Waits for the lock, and holds it until the transaction ends. */
export async function lock(transaction: Session, name: keyof typeof LOCKS): Promise<void> {
  await transaction.execute(sql`SELECT pg_advisory_xact_lock(${LOCKS[name]}::bigint)`);
}
