import sql, { raw, type Sql } from 'sql-template-tag';

/** `rows` as a relation named `alias`. `columns` gives each property's Postgres type. */
export function recordset<Row>(alias: string, rows: readonly Row[], columns: Record<keyof Row, string>): Sql {
  const definition = Object.entries<string>(columns).map(([name, type]) => `"${name}" ${type}`);
  return sql`json_to_recordset(${JSON.stringify(rows)}::text::json) AS ${raw(`${alias}(${definition.join(', ')})`)}`;
}
