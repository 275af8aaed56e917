import type { SchemaTable, Source } from "../api/types.ts";

export interface Match {
  table: SchemaTable;
  /** Only some columns match, and `table` has those alone. */
  byColumn: boolean;
}

/** The tables in which every word is found: in the names and description above a column, or in the column's own. */
export function searchTables(source: Source, search: string): Match[] {
  const words = search.toLowerCase().split(/\s+/);
  const lacking = (wanted: string[], ...texts: (string | undefined)[]) =>
    wanted.filter((word) => !texts.join(" ").toLowerCase().includes(word));
  return source.tables.flatMap((table): Match[] => {
    const rest = lacking(words, source.name, table.name, table.description);
    if (rest.length === 0) return [{ table, byColumn: false }];
    const columns = table.columns.filter(
      (column) => lacking(rest, column.name, column.description).length === 0,
    );
    return columns.length > 0 ? [{ table: { ...table, columns }, byColumn: true }] : [];
  });
}
