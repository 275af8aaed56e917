import { useMemo } from "preact/hooks";
import { newId, type Turn } from "../chat/turn.ts";
import { prefer, preferences } from "../preferences.ts";
import { ResultView } from "../result/ResultView.tsx";
import { Stamps } from "../result/Stamps.tsx";
import { sources } from "../schema/sources.ts";
import { may } from "../session/session.ts";
import { draft, drafts } from "../shell/drafts.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Callout.tsx";
import { counted } from "../ui/format.ts";
import { Icon } from "../ui/Icon.tsx";
import { lazy } from "../ui/lazy.tsx";
import { Select } from "../ui/Select.tsx";
import { Split } from "../ui/Split.tsx";
import { saveFile } from "../ui/saveFile.ts";
import { Download } from "./Download.tsx";
import { loadWhole, run, running, runProblem, shownTurn } from "./workbench.ts";
import "./workbench.css";

// Fetched while the page signs in.
const editorModule = import("./Editor.tsx");
const Editor = lazy(async () => (await editorModule).Editor);
const rowLimits = [1_000, 10_000, 100_000, 500_000];
const runKeys = /Mac|iP/.test(navigator.userAgent) ? "⌘↵" : "Ctrl+↵";

function runDraft() {
  if (drafts.value.text.trim()) run(drafts.value);
}

function QueryPane() {
  const { text, database } = drafts.value;
  const all = sources.value;
  const inScope = useMemo(
    () => (all ?? []).filter(({ name }) => !database || name === database),
    [all, database],
  );
  const names = [...new Set([...(all ?? []).map(({ name }) => name), database])].filter((name) => name);
  return (
    <>
      <div class="toolbar">
        <h2>Query</h2>
        <span class="spacer" />
        {names.length > 1 && (
          <Select
            label="Source"
            bare
            options={["", ...names].map((name) => [name, name || "Any source"])}
            value={database}
            onChange={(name) => draft({ database: name })}
          />
        )}
        {running.value ? (
          <Button onClick={() => running.value?.abort()}>
            <span class="spinner" /> Cancel
          </Button>
        ) : (
          <Button icon="play" primary data-keys={runKeys} aria-disabled={!text.trim()} onClick={runDraft}>
            Run
          </Button>
        )}
      </div>
      <Editor text={text} sources={inScope} onChange={(typed) => draft({ text: typed })} onRun={runDraft} />
    </>
  );
}

function Footer({ turn }: { turn: Turn }) {
  const { rowLimit } = preferences.value;
  if (!turn.evidence) return null;
  const { result } = turn.evidence;
  return (
    <>
      <Stamps {...turn.evidence} />
      {result.truncated && result.rows.length < rowLimit && (
        <Button onClick={() => loadWhole(turn)}>Load the rest</Button>
      )}
      <span class="spacer" />
      <Select
        label="Row limit"
        bare
        options={rowLimits.map((limit) => [limit, `Up to ${counted(limit, "row")}`])}
        value={rowLimit}
        onChange={(limit) => prefer({ rowLimit: limit })}
      />
    </>
  );
}

function ResultPane() {
  const turn = shownTurn.value;
  const evidence = turn?.evidence;
  const key = useMemo(newId, [evidence]);
  return (
    <>
      {runProblem.value && (
        <div class="run-problem">
          <Callout tone="error">
            {runProblem.value.replace("Give `database`", "Choose a source above")}
          </Callout>
          {evidence && <small class="muted">Below is the earlier result.</small>}
        </div>
      )}
      {evidence ? (
        <ResultView
          key={key}
          result={evidence.result}
          actions={may("download") && <Download query={evidence.query} />}
          footer={<Footer turn={turn} />}
          onSave={(png) => saveFile(png, "png")}
        />
      ) : (
        <div class="placeholder">
          <Icon name="table" />
          <p>Rows and charts appear here.</p>
          {may("upload") && <small>Drop a CSV, Parquet or Excel file on the page to query it.</small>}
        </div>
      )}
    </>
  );
}

export function Workbench() {
  return (
    <section class="workbench" aria-label="Query and result">
      <Split pane="editor" stacked first={<QueryPane />} second={<ResultPane />} />
    </section>
  );
}
