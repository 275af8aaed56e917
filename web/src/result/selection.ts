// A rectangle of cells, and how the keyboard moves it.
import type { Row } from "./result.ts";

/** Row -1 is the header. */
export interface Place {
  row: number;
  column: number;
}

export interface Selection {
  anchor: Place;
  focus: Place;
}

export function bounds({ anchor, focus }: Selection) {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

export function selectedCells(selection: Selection, header: string[], rows: Row[]): Row[] {
  const { top, bottom, left, right } = bounds(selection);
  const body = rows.slice(Math.max(top, 0), bottom + 1);
  return (top < 0 ? [header, ...body] : body).map((row) => row.slice(left, right + 1));
}

/** Where a key leads, or null if it is no movement. `far` is Ctrl or ⌘; `page` is the rows in view. */
export function moved(from: Place, key: string, far: boolean, last: Place, page: number): Place | null {
  const end = Number.POSITIVE_INFINITY;
  const step = far ? end : 1;
  const moves: Record<string, [number, number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [far ? -end : 0, -end],
    End: [far ? end : 0, end],
  };
  const move = moves[key];
  if (!move) return null;
  return {
    row: Math.min(Math.max(from.row + move[0], -1), last.row),
    column: Math.min(Math.max(from.column + move[1], 0), last.column),
  };
}
