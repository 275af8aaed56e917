// Uses a server through an official TypeScript client, and prints what came back as JSON.
//
//   node client.js '{"sdk": "v1" | "v2", "mode": ..., "endless": SQL, "url": ..., "token": ...}'
//
// In place of `url` and `token`, `stdio` gives the command that starts the server.
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import * as v1 from "@modelcontextprotocol/sdk/client/index.js";
import * as v1Sse from "@modelcontextprotocol/sdk/client/sse.js";
import * as v1Stdio from "@modelcontextprotocol/sdk/client/stdio.js";
import * as v1Http from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { sdk, mode, endless, url, token, stdio } = JSON.parse(process.argv[2]);
const library = sdk === "v1" ? { ...v1, ...v1Stdio, ...v1Http, ...v1Sse } : { ...v2, ...v2Stdio };

const client = new library.Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
const errors = [];
client.onerror = (error) => errors.push(String(error));
const HttpTransport = url?.endsWith("/sse")
  ? library.SSEClientTransport
  : library.StreamableHTTPClientTransport;
await client.connect(
  stdio
    ? new library.StdioClientTransport(stdio)
    : new HttpTransport(new URL(url), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      }),
);

function runSql(sql, options) {
  const params = { name: "run_sql", arguments: { sql } };
  return sdk === "v1" ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

async function cancelAtFirstProgress() {
  const abort = new AbortController();
  const options = { signal: abort.signal, onprogress: () => abort.abort() };
  await runSql(endless, options).catch(() => {});
  return abort.signal.aborted;
}

const seen = {
  revision: client.getNegotiatedProtocolVersion?.(),
  tools: await client.listTools(),
  answer: await runSql("SELECT 1 AS one"),
  failure: await runSql("SELECT * FROM nowhere"),
  resource: await client.readResource({ uri: "schema://pets" }),
  prompt: await client.getPrompt({ name: "sample_table", arguments: { table_name: "pets" } }),
  completion: await client.complete({
    ref: { type: "ref/prompt", name: "sample_table" },
    argument: { name: "table_name", value: "pe" },
  }),
  errors: [...errors],
  cancelled: await cancelAtFirstProgress(),
  afterwards: await runSql("SELECT 1 AS one"),
};
await client.close();
console.log(JSON.stringify(seen));
