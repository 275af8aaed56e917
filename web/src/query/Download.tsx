import { useState } from "preact/hooks";
import { send } from "../api/client.ts";
import { me } from "../session/session.ts";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Callout.tsx";
import { byteSize, messageOf } from "../ui/format.ts";
import { Popover } from "../ui/Popover.tsx";
import { saveFile } from "../ui/saveFile.ts";
import { type Query, queryBody } from "./query.ts";

export function Download({ query }: { query: Query }) {
  const [control, setControl] = useState<AbortController | null>(null);
  const [problem, setProblem] = useState("");

  async function download(format: string, button: HTMLElement) {
    const popover = button.closest<HTMLElement>("[popover]");
    const own = new AbortController();
    setControl(own);
    setProblem("");
    try {
      const response = await send("POST", "download", queryBody(query, { format }), own.signal);
      saveFile(await response.blob(), format);
      popover?.togglePopover(false);
    } catch (error) {
      if (!own.signal.aborted) {
        setProblem(messageOf(error));
        popover?.togglePopover(true);
      }
    }
    setControl(null);
  }

  return (
    <Popover icon="download" name="Download">
      <small class="muted">
        Runs the query again for its whole result, not just the rows shown. The limit is{" "}
        {byteSize(me.value?.limits.max_download_bytes ?? 0)}.
      </small>
      {control ? (
        <Button onClick={() => control.abort()}>
          <span class="spinner" /> Cancel
        </Button>
      ) : (
        ["CSV", "Parquet"].map((name) => (
          <Button key={name} onClick={(event) => download(name.toLowerCase(), event.currentTarget)}>
            {name}
          </Button>
        ))
      )}
      {problem && <Callout tone="error">{problem}</Callout>}
    </Popover>
  );
}
