// The MCP App: the result of one tool call, shown inside a host.
import "../styles/base.css";
import { App, type McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { signal } from "@preact/signals";
import { render } from "preact";
import { ResultView } from "../result/ResultView.tsx";
import { Stamps } from "../result/Stamps.tsx";
import { Button } from "../ui/Button.tsx";
import { Callout } from "../ui/Callout.tsx";
import { messageOf } from "../ui/format.ts";
import { Toast } from "../ui/Toast.tsx";
import { type Outcome, outcomeOf } from "./outcome.ts";
import "./embed.css";

const app = new App({ name: "db-mcp", version: "1" }, { availableDisplayModes: ["inline", "fullscreen"] });
const outcome = signal<(Outcome & { key?: number }) | null>(null);
const input = signal<Record<string, unknown>>({});
const host = signal<McpUiHostContext>({});

function followHost() {
  host.value = { ...app.getHostContext() };
  const { dataset } = document.documentElement;
  dataset.theme = host.value.theme;
  dataset.display = host.value.displayMode;
}

function savePng(png: Blob) {
  const reader = new FileReader();
  reader.onload = () => {
    const blob = String(reader.result).replace(/^.*,/, "");
    app.downloadFile({
      contents: [{ type: "resource", resource: { uri: "file:///chart.png", mimeType: png.type, blob } }],
    });
  };
  reader.readAsDataURL(png);
}

function FullScreenButton() {
  if (!host.value.availableDisplayModes?.includes("fullscreen")) return null;
  const isFull = host.value.displayMode === "fullscreen";
  return (
    <Button quiet onClick={() => app.requestDisplayMode({ mode: isFull ? "inline" : "fullscreen" })}>
      {isFull ? "Leave full screen" : "Full screen"}
    </Button>
  );
}

function View() {
  const shown = outcome.value;
  if (!shown) return <p class="placeholder">Running the query…</p>;
  if ("problem" in shown) return <Callout tone="error">{shown.problem}</Callout>;
  const { database } = input.value;
  return (
    <main style={{ "--rows": shown.result.rows.length }}>
      <ResultView
        key={shown.key}
        result={shown.result}
        actions={<FullScreenButton />}
        footer={<Stamps result={shown.result} source={typeof database === "string" ? database : undefined} />}
        onSave={app.getHostCapabilities()?.downloadFile && savePng}
      />
      <Toast />
    </main>
  );
}

app.addEventListener("toolinput", (call) => {
  input.value = call.arguments ?? {};
});
app.addEventListener("toolresult", (reply) => {
  outcome.value = { ...outcomeOf(reply), key: (outcome.value?.key ?? 0) + 1 };
});
app.addEventListener("toolcancelled", () => {
  outcome.value = { problem: "The query was cancelled." };
});
app.addEventListener("hostcontextchanged", followHost);

render(<View />, document.body);
app.connect().then(followHost, (error) => {
  outcome.value = { problem: `The host did not answer: ${messageOf(error)}` };
});
