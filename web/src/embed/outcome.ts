import type { Result } from "../result/result.ts";

export type Outcome = { result: Result } | { problem: string };

interface ToolReply {
  content?: { type: string; text?: string }[];
  isError?: boolean;
}

/** Read from the text, which every revision of MCP carries. */
export function outcomeOf({ content, isError }: ToolReply): Outcome {
  const text = content?.find((block) => block.type === "text")?.text ?? "";
  if (isError) return { problem: text };
  try {
    const result = JSON.parse(text);
    if ([result.columns, result.dtypes, result.rows].every(Array.isArray)) return { result };
  } catch {}
  return { problem: "The tool’s result is not a table." };
}
