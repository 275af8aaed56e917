// A host for the MCP App: the official bridge, and a sandboxed frame with the policy that hosts apply by default.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const policy =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; " +
  "img-src 'self' data:; media-src 'self' data:; connect-src 'none'";

window.host = async (html) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.width = 720;
  const hostContext = { theme: "light", displayMode: "inline" };
  const bridge = new AppBridge(null, { name: "tests", version: "1" }, { downloadFile: {} }, { hostContext });
  bridge.addEventListener("sizechange", ({ height }) => {
    frame.height = height;
  });
  bridge.ondownloadfile = async ({ contents }) => {
    window.downloaded = contents[0].resource;
    return {};
  };
  const initialized = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace(
    "<head>",
    `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`,
  );
  await initialized;
  window.bridge = bridge;
};
