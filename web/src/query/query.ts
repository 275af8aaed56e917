// A query as the editor holds it: SQL, or a MongoDB request in JSON.
import type { SchemaTable, Source } from "../api/types.ts";

export interface Query {
  text: string;
  /** Empty to let the server tell from the tables named. */
  database: string;
}

export const isMongo = (query: Query) => query.text.trimStart().startsWith("{");

/** The arguments of `run_sql` or `run_mongo`, as JSON. */
export function queryBody(query: Query, extra: Record<string, unknown>): string {
  const common = { ...(query.database ? { database: query.database } : {}), ...extra };
  if (!isMongo(query)) return JSON.stringify({ sql: query.text, ...common });
  let request: Record<string, unknown>;
  try {
    request = JSON.parse(query.text);
  } catch (error) {
    throw new Error(`A MongoDB request is written in JSON. ${(error as Error).message}`);
  }
  // The text itself is sent: parsing would round a 64-bit integer, and reorder keys that look like numbers.
  const own = Object.keys(request).length > 0 ? [query.text.trim().slice(1, -1)] : [];
  const added = Object.entries(common).filter(([key]) => !(key in request));
  return `{${[...own, ...added.map(([key, value]) => `"${key}":${JSON.stringify(value)}`)].join(",")}}`;
}

export function previewQuery(source: Source, table: SchemaTable): Query {
  const text =
    source.dialect === "mongodb"
      ? JSON.stringify({ collection: table.name, limit: 100 }, null, 2)
      : `SELECT * FROM ${table.quoted} LIMIT 100`;
  return { text, database: source.name };
}

/** The tables whose names occur in the text as words. */
export function tablesNamed(text: string, source: Source): SchemaTable[] {
  const wordsOf = (phrase: string) => phrase.toLowerCase().match(/[\p{L}\d_]+/gu) ?? [];
  const words = new Set(wordsOf(text));
  return source.tables.filter(({ name }) =>
    wordsOf(name.replace(/.*\./, "")).every((word) => words.has(word)),
  );
}

/** The sources that a query read, or "" if its text leaves doubt. */
export function sourceOf({ text, database }: Query, sources: Source[]): string {
  const holders = sources.filter((source) => sources.length === 1 || tablesNamed(text, source).length > 0);
  const qualified = holders.filter(({ name }) => text.toLowerCase().includes(`${name.toLowerCase()}.`));
  if (qualified.length > 0) return qualified.map(({ name }) => name).join(", ");
  return database || (holders.length === 1 ? (holders[0]?.name ?? "") : "");
}

/** Without a source that its tables imply anyway, so that the next query typed is not tied to it. */
export function loosened(query: Query, sources: Source[]): Query {
  const loose = { ...query, database: "" };
  const isImplied =
    sources.every(({ health }) => health === "ok") && sourceOf(loose, sources) === query.database;
  return isImplied ? loose : query;
}

/** With a source, if it has no FROM clause for the server to tell one by. */
export function placed(query: Query, sources: Source[]): Query {
  if (query.database || !/^\s*select\b/i.test(query.text) || /\bfrom\b/i.test(query.text)) return query;
  const first = sources.find(({ health, dialect }) => health === "ok" && dialect !== "mongodb");
  return { ...query, database: first?.name ?? "" };
}
