import sql, { raw, type Sql } from 'sql-template-tag';

/** `rows` as a relation named `alias`. `columns` gives each property's Postgres type. */
export function recordset<Row>(alias: string, rows: readonly Row[], columns: Record<keyof Row, string>): Sql {
  const definition = Object.entries<string>(columns).map(([name, type]) => `"${name}" ${type}`);
  return sql`json_to_recordset(${JSON.stringify(rows)}::text::json) AS ${raw(`${alias}(${definition.join(', ')})`)}`;
}

/** Values as a `json[]`, with NULL for `undefined`. They go as lines, so Postgres reads each once, not three times. */
export function jsonArray(values: readonly unknown[]): Sql {
  const lines = values.map((value) => JSON.stringify(value) ?? 'null').join('\n');
  return sql`string_to_array(${lines}, E'\\n', 'null')::json[]`;
}
