import { Failure } from '#launcher/failure.js';
import { Client } from 'pg';

/** Says in one line, and without its password, why the Postgres that the user named cannot be used. */
export async function checkDatabase(databaseUrl: string): Promise<void> {
  try {
    const client = new Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
    await client.connect();
    await client.end();
  } catch (error) {
    // A name with several addresses fails with an AggregateError, which has a code but no message.
    const { message, code } = error as NodeJS.ErrnoException;
    throw new Failure(`Cannot connect to the Postgres in DATABASE_URL: ${message || code}.`);
  }
}
