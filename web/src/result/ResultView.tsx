// A result as chart and table, for the page and the MCP App alike. Give each result its own `key`.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { inferChart, isWorthDrawing } from "../chart/infer.ts";
import { prefer, preferences } from "../preferences.ts";
import { Button } from "../ui/Button.tsx";
import { copyText } from "../ui/clipboard.ts";
import { lazy } from "../ui/lazy.tsx";
import { Segmented } from "../ui/Segmented.tsx";
import { Split } from "../ui/Split.tsx";
import { Advice } from "./Advice.tsx";
import { describeColumns, type Result } from "./result.ts";
import { type Sort, sortRows } from "./sort.ts";
import { Table } from "./Table.tsx";
import { toTsv } from "./tsv.ts";
import "./result.css";

const Chart = lazy(async () => (await import("../chart/Chart.tsx")).Chart);
const views = { table: "Table", chart: "Chart", both: "Both" };

interface Props {
  result: Result;
  actions?: ComponentChildren;
  footer: ComponentChildren;
  /** Hands the user a picture of the chart. Without it, the chart can only be copied. */
  onSave?: (png: Blob) => void;
}

export function ResultView({ result, actions, footer, onSave }: Props) {
  const columns = useMemo(() => describeColumns(result), [result]);
  const [spec, setSpec] = useState(() => inferChart(columns, result.rows));
  const [view, setView] = useState(() =>
    spec && isWorthDrawing(spec, columns, result.rows) ? preferences.peek().view : "table",
  );
  const [sort, setSort] = useState<Sort | null>(null);
  const rows = useMemo(() => (sort ? sortRows(result.rows, sort) : result.rows), [result, sort]);

  const table = (
    <div class="table-pane">
      <Table columns={columns} rows={rows} sort={sort} onSort={setSort} />
      {rows.length === 0 && (
        <p class="no-rows">
          {result.truncated ? "The rows were left out here." : "The query found no rows."}
        </p>
      )}
    </div>
  );
  const chart = spec ? (
    <Chart
      columns={columns}
      rows={rows}
      truncated={result.truncated}
      spec={spec}
      onChange={setSpec}
      onSave={onSave}
    />
  ) : (
    <p class="placeholder">A chart needs a column of numbers.</p>
  );

  return (
    <section class="result" aria-label="Result">
      <div class="toolbar">
        <Segmented
          label="View"
          options={views}
          value={view}
          onChange={(chosen) => {
            setView(chosen);
            prefer({ view: chosen });
          }}
        />
        <span class="spacer" />
        <Button
          icon="copy"
          quiet
          title="Copy the rows shown, for a spreadsheet"
          onClick={() => copyText(toTsv([result.columns, ...rows]), "Rows copied")}
        >
          Copy
        </Button>
        {actions}
      </div>
      <Advice result={result} />
      {view === "both" ? <Split pane="chart" stacked first={chart} second={table} /> : { table, chart }[view]}
      <div class="result-footer">{footer}</div>
    </section>
  );
}
