// The editor's dialect, and the names that it completes.
import { type Completion, type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import { MySQL, PostgreSQL, type SQLDialect, SQLite, sql } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import type { SchemaTable, Source } from "../api/types.ts";
import { tablesNamed } from "./query.ts";

const dialects: Record<string, SQLDialect> = {
  sqlite: SQLite,
  mysql: MySQL,
  mariadb: MySQL,
  clickhouse: MySQL,
};

function columnsOf(table: SchemaTable): Completion[] {
  return table.columns.map(({ name, quoted, type, description }) => ({
    label: name,
    apply: quoted,
    detail: type.toLowerCase(),
    info: description,
    boost: 2,
  }));
}

/** The library completes columns only after `table.`; this offers those of every table that the query names. */
function bareColumns(sources: Source[]): CompletionSource {
  return ifNotIn(["String", "LineComment", "BlockComment"], (context) => {
    const word = context.matchBefore(/[\p{L}\d_.]+/u);
    if (word ? word.text.includes(".") : !context.explicit) return null;
    const text = context.state.doc.toString();
    const named = sources.flatMap((source) => tablesNamed(text, source));
    return { from: word?.from ?? context.pos, options: named.flatMap(columnsOf), validFor: /^[\p{L}\d_]*$/u };
  });
}

export function sqlLanguage(sources: Source[]): Extension {
  const dialect = (sources.length === 1 && dialects[sources[0]?.dialect ?? ""]) || PostgreSQL;
  const entries = sources.flatMap((source) =>
    source.tables.flatMap((table) => {
      const label = table.name.replace(/.*\./, "");
      const self = {
        label,
        apply: label === table.name ? table.quoted : undefined,
        detail: table.kind,
        boost: 1,
      };
      const entry = { self, children: columnsOf(table) };
      const paths = sources.length > 1 ? [table.name, `${source.name}.${table.name}`] : [table.name];
      return paths.map((path) => [path, entry]);
    }),
  );
  return [
    sql({ dialect, schema: Object.fromEntries(entries), upperCaseKeywords: true }),
    dialect.language.data.of({ autocomplete: bareColumns(sources) }),
  ];
}
