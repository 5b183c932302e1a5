/** Postgres's own full-text search over the listed agents, as one would build it with no index in the process. */
export async function startPostgresSearch(sql) {
  await sql(`
    CREATE TABLE baseline AS
    SELECT id, status, profile ->> 'name' AS name,
           to_tsvector('english', concat_ws(' ', profile ->> 'name', profile ->> 'description')) ||
           json_to_tsvector('english', profile -> 'skills', '"string"') AS words
    FROM agent JOIN check_state USING (id)`);
  await sql('CREATE INDEX baseline_words ON baseline USING gin (words)');
  await sql('VACUUM ANALYZE baseline');

  /** The best 20 working agents that have any of the text's words. */
  return (text) =>
    sql(
      `SELECT id, name FROM baseline, CAST(replace(plainto_tsquery('english', $1)::text, '&', '|') AS tsquery) query
       WHERE words @@ query AND status IN ('live', 'protected') ORDER BY ts_rank(words, query, 1) DESC LIMIT 20`,
      [text],
    );
}
