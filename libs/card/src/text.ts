/** Postgres refuses NUL in text and jsonb, and lone surrogates in jsonb. */
export const storable = (text: string): string => text.replaceAll('\0', '').toWellFormed();

export const shorten = (text: string, maxLength: number): string =>
  storable(text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text);

/** Shortened, and with every control, hidden or line-breaking character replaced by a visible mark. */
export const oneLine = (text: string, maxLength: number): string =>
  shorten(text, maxLength).replaceAll(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, '\uFFFD');

/** Someone else's text as it may stand in a message: short, on one line and plainly set apart. */
export const quote = (text: string): string => JSON.stringify(oneLine(text, 80));

/** Folds the spellings of a name together: `JSON-RPC`, `json_rpc` and `jsonrpc` are one. */
export const fold = (name: string): string => name.toLowerCase().replaceAll(/[^a-z0-9]/g, '');

export const distinct = <T>(values: T[]): T[] => [...new Set(values)];
