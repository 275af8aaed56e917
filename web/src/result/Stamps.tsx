import { counted, duration } from "../ui/format.ts";
import { Icon } from "../ui/Icon.tsx";
import type { Result } from "./result.ts";

export function Stamps({
  result,
  source,
  elapsedMs,
}: {
  result: Result;
  source?: string;
  elapsedMs?: number;
}) {
  return (
    <span class="stamps">
      <span>
        {result.total !== undefined && `${result.rows.length.toLocaleString("en")} of `}
        {counted(result.total ?? result.rows.length, "row")}
      </span>
      {result.truncated && (
        <span class="badge warning" title="Rows, or parts of values, are missing here">
          Truncated
        </span>
      )}
      {elapsedMs !== undefined && <span>{duration(elapsedMs)}</span>}
      {source && (
        <span>
          <Icon name="database" />
          {source}
        </span>
      )}
    </span>
  );
}
