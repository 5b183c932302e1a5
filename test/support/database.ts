import { randomBytes } from 'node:crypto';
import { Client } from 'pg';

export const uniqueName = (prefix) => `${prefix}_${randomBytes(6).toString('hex')}`;

export const withDatabase = (serverUrl, name) => Object.assign(new URL(serverUrl), { pathname: name }).href;

/** Runs one statement on a connection of its own and gives its rows. */
export async function query(url, sql, values = []) {
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of a new database, migrated unless asked otherwise. It lasts until the test run ends. */
export async function createDatabase({ migrated = true } = {}): Promise<string> {
  const response = await fetch(process.env.TEST_TEMPLATE_DESK);
  if (!response.ok) throw new Error(await response.text());
  const { serverUrl, template } = await response.json();
  const name = uniqueName(template);
  await query(serverUrl, `create database ${name} template ${migrated ? template : 'template0'}`);
  return withDatabase(serverUrl, name);
}
