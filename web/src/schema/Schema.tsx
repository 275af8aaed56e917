import { useMemo, useState } from "preact/hooks";
import type { Source } from "../api/types.ts";
import { previewQuery } from "../query/query.ts";
import { offer } from "../query/workbench.ts";
import { may } from "../session/session.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Callout.tsx";
import { counted } from "../ui/format.ts";
import { Icon } from "../ui/Icon.tsx";
import { type Match, searchTables } from "./search.ts";
import { loadSources, sources, sourcesProblem } from "./sources.ts";
import { removeUpload } from "./Upload.tsx";
import "./schema.css";

const tablesAtOnce = 100;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

function TableItem({ source, match: { table, byColumn } }: { source: Source; match: Match }) {
  const [open, setOpen] = useState(byColumn);
  const target = (column: string) =>
    table.foreign_keys.find((key) => key.includes(`.${column} -> `))?.split(" -> ")[1];
  return (
    <li class="table-item">
      <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary title={table.description}>
          <span class="name">{table.name}</span>
          {table.row_count === null ? (
            table.kind !== "table" && <small>{table.kind}</small>
          ) : (
            <small title={`About ${counted(table.row_count, "row")}`}>
              {compact.format(table.row_count)}
            </small>
          )}
        </summary>
        {open && (
          <>
            {table.description && <p class="about">{table.description}</p>}
            <ul>
              {table.columns.map(({ name, type, pk, description }) => (
                <li key={name}>
                  <div>
                    <span class="name">{name}</span>
                    {pk && (
                      <span role="img" aria-label="Primary key" title="Primary key">
                        <Icon name="key" />
                      </span>
                    )}
                    <small title={type}>{type.toLowerCase()}</small>
                  </div>
                  {target(name) && <p class="about">→ {target(name)}</p>}
                  {description && <p class="about">{description}</p>}
                </li>
              ))}
            </ul>
          </>
        )}
      </details>
      <Button
        icon="play"
        label={`Preview ${table.name}`}
        onClick={() => offer(previewQuery(source, table))}
      />
    </li>
  );
}

function SourceItem({ source, matches }: { source: Source; matches: Match[] }) {
  const [count, setCount] = useState(tablesAtOnce);
  const isUp = source.health === "ok";
  return (
    <details class="source" open>
      <summary>
        <b class="name">{source.name}</b>
        <small class={isUp ? "health" : "health down"} title={isUp ? "Connected" : source.error}>
          {isUp ? source.engine : "unavailable"}
        </small>
      </summary>
      {source.description && (
        <p class="about brief" title={source.description}>
          {source.description}
        </p>
      )}
      {source.error && <Callout tone="warning">{source.error}</Callout>}
      {isUp && source.tables.length === 0 && <p class="about">No tables.</p>}
      <ul>
        {matches.slice(0, count).map((match) => (
          <TableItem key={`${match.byColumn} ${match.table.name}`} source={source} match={match} />
        ))}
      </ul>
      {matches.length > count && (
        <Button quiet icon="down" onClick={() => setCount(count + 5 * tablesAtOnce)}>
          {counted(matches.length - count, "more table")}
        </Button>
      )}
      {source.uploaded && may("upload") && (
        <Button quiet icon="trash" aria-label={`Remove ${source.name}`} onClick={() => removeUpload(source)}>
          Remove
        </Button>
      )}
    </details>
  );
}

export function Schema() {
  const [search, setSearch] = useState("");
  const all = sources.value;
  const found = useMemo(
    () =>
      (all ?? [])
        .map((source) => ({ source, matches: searchTables(source, search) }))
        .filter(({ matches }) => !search || matches.length > 0),
    [all, search],
  );
  return (
    <>
      <div class="search">
        <input
          type="search"
          aria-label="Search tables and columns"
          placeholder="Search the schema"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <Button icon="refresh" label="Refresh the schema" onClick={loadSources} />
      </div>
      <div class="sidebar-list">
        {sourcesProblem.value && <Callout tone="error">{sourcesProblem.value}</Callout>}
        {!all && !sourcesProblem.value && <p class="placeholder">Reading the schema…</p>}
        {all && found.length === 0 && (
          <p class="placeholder">{search ? "Nothing matches." : "No sources yet."}</p>
        )}
        {found.map((item) => (
          <SourceItem key={item.source.name} {...item} />
        ))}
      </div>
    </>
  );
}
