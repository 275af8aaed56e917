// A model's Markdown as elements. No HTML is ever parsed, and an address is shown, never linked or fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";

const entities: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  "#39": "'",
  nbsp: "\u00a0",
};
const decoded = (text: string) =>
  text.replace(/&(amp|lt|gt|quot|#39|nbsp);/g, (_, name) => entities[name] ?? "");
const all = (tokens: Token[]) =>
  (tokens as MarkedToken[]).map((token, at) =>
    isArithmetic(token, tokens[at - 1]?.raw ?? "", tokens[at + 1]?.raw ?? "") ? token.raw : element(token),
  );

/** As Markdown, 2*3*4 would read 234, "5~10 or 20~30" would lose its ranges, and ">5" its sign. */
function isArithmetic({ type, raw }: MarkedToken, before: string, after: string): boolean {
  if (type === "em") return /[a-z\d)]$/i.test(before) && /^[a-z\d(]/i.test(after);
  if (type === "strong") return /\d$/.test(before) && /^\d/.test(after);
  if (type === "blockquote") return /^ *>[=\d]/.test(raw);
  return type === "del" && !raw.startsWith("~~");
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[], tag: string) =>
    h("tr", null, ...cells.map((cell) => h(tag, { class: cell.align }, all(cell.tokens))));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <table tabIndex={0}>
      <thead>{row(header, "th")}</thead>
      <tbody>{rows.map((cells) => row(cells, "td"))}</tbody>
    </table>
  );
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return <h3>{all(token.tokens)}</h3>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, all(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{all(token.items)}</ol>
      ) : (
        <ul>{all(token.items)}</ul>
      );
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "table":
      return table(token);
    case "link":
    case "image":
      return token.href.endsWith(token.text)
        ? token.text || token.href
        : [all(token.tokens), ` (${token.href})`];
    case "text":
      return token.tokens ? all(token.tokens) : decoded(token.text);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function rendered(text: string): ComponentChildren {
  try {
    return all(new Lexer({ gfm: true, breaks: true }).lex(text));
  } catch {
    return <p>{text}</p>; // Nested deeper than the stack.
  }
}

export function Markdown({ text }: { text: string }) {
  return <div class="markdown">{useMemo(() => rendered(text), [text])}</div>;
}
