// Writes dist/: the page with its assets, and the MCP App as one file, since a host is handed only that.
import { readFile, writeFile } from "node:fs/promises";
import { build, type InlineConfig, type Rolldown } from "vite";

const root = import.meta.dirname;
const shared: InlineConfig = { root, configFile: false, logLevel: "error" };

await build({
  ...shared,
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false }, reportCompressedSize: false },
});

const { output } = (await build({
  ...shared,
  build: {
    write: false,
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { input: `${root}/src/embed/main.tsx`, output: { codeSplitting: false } },
  },
})) as Rolldown.RolldownOutput;

// In a script element, "<!--" and "</script" are read by the HTML parser even inside a string.
const script = output[0].code.replace(/<(?=!--|\/script)/gi, "\\x3C");
const style = output.map((file) => (file.type === "asset" ? file.source : "")).join("");
const template = await readFile(`${root}/mcp-app.html`, "utf8");
const inlined = `<style>${style}</style><script type="module">${script}</script></head>`;
await writeFile(
  `${root}/dist/mcp-app.html`,
  template.replace("</head>", () => inlined),
);
